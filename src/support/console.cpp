#include <chrono>
#include <iostream>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/support/interruption.hpp"
#include "src/support/output_file.hpp"
#include "src/support/terminal.hpp"

namespace gpubench {
namespace {

bool is_progress_drawn = false;

void clear_progress() {
  if (std::exchange(is_progress_drawn, false)) {
    draw_line("");
  }
}

}  // namespace

void print_output(std::string_view text) {
  clear_progress();
  OutputFile("-").write(text);
}

void print_note(const std::string& text) {
  clear_progress();
  std::cerr << "gpubench: " + printable(text) + "\n";
}

void show_progress(const std::string& text) {
  using std::chrono::steady_clock;
  constexpr std::chrono::seconds between_lines(5);
  static steady_clock::time_point last_line = steady_clock::now();
  throw_if_interrupted();
  if (is_on_terminal()) {
    draw_line(printable(text));
    is_progress_drawn = true;
  } else if (!text.empty() && steady_clock::now() - last_line >= between_lines) {
    last_line = steady_clock::now();
    print_note(text);
  }
}

}  // namespace gpubench
