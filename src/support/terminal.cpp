#include "src/support/terminal.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

namespace gpubench {
namespace {

std::string_view environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

std::size_t terminal_columns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

bool is_on_terminal() {
  return isatty(STDERR_FILENO) != 0 && environment("TERM") != "dumb";
}

bool terminal_takes_colour() {
  return is_on_terminal() && environment("NO_COLOR").empty();
}

void draw_line(const std::string& text) {
  if (is_on_terminal()) {
    // A line that wrapped could not be drawn over.
    std::cerr << fmt::format("\r\x1b[K{:.{}}", text, terminal_columns() - 1);
  }
}

}  // namespace gpubench
