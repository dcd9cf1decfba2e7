// Ctrl-C, SIGTERM and SIGHUP as an exception, so that what is finished can be saved.
#pragma once

#include <array>
#include <csignal>

namespace gpubench {

inline constexpr std::array interrupting_signals{SIGINT, SIGTERM, SIGHUP};

// Not a std::exception, so that error handlers do not swallow it.
struct Interrupted {};

// With `twice_kills`, a second signal kills the process, so that a hang in it can still be ended.
void catch_interruptions(bool twice_kills);

// For a worker, which the driver starts with these signals ignored. It goes on ignoring them, but
// the processes that it starts do not.
void let_interruptions_end_children();

void throw_if_interrupted();

}  // namespace gpubench
