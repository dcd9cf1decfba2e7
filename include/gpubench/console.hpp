// What a command prints. A benchmark's body prints nothing: it reports through its Case.
#pragma once

#include <string>
#include <string_view>

namespace gpubench {

// Results, on standard output. Throws MachineError if that does not take them.
void print_output(std::string_view text);

// One line on standard error.
void print_note(const std::string& text);

// Redraws a line on a terminal; elsewhere prints one every few seconds. Call it often: after Ctrl-C
// it throws something that is no std::exception, and the command then exits with 130.
void show_progress(const std::string& text);

}  // namespace gpubench
