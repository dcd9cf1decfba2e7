// Standard error, where it is a terminal.
#pragma once

#include <string>

namespace gpubench {

bool is_on_terminal();
bool terminal_takes_colour();

// Replaces the last line, if there is a terminal. No text clears it.
void draw_line(const std::string& text);

}  // namespace gpubench
