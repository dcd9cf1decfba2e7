// Ctrl-C, SIGTERM and SIGHUP as an exception, so that what is finished can be saved.
#pragma once

#include <array>
#include <csignal>

namespace gpubench {

inline constexpr std::array interrupting_signals{SIGINT, SIGTERM, SIGHUP};

// No std::exception, so that handlers of errors let it pass.
struct Interrupted {};

// With `twice_kills`, a second signal has its usual effect: the way out of a hang in this process.
void catch_interruptions(bool twice_kills);

void throw_if_interrupted();

}  // namespace gpubench
