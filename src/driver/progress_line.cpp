#include "src/driver/progress_line.hpp"

#include <fmt/format.h>

#include <iostream>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "src/support/clock.hpp"
#include "src/support/terminal.hpp"

namespace gpubench {
namespace {

constexpr int red = 31;
constexpr int green = 32;
constexpr int yellow = 33;

std::string timing_text(const CaseResult& result) {
  if (!result.time_us) {
    return result.checked ? "checked" : "ran";
  }
  const auto margin = margin_percent(*result.time_us);
  return time_text(result.time_us->median) + (margin ? fmt::format(" ±{:.2f}%", *margin) : "");
}

}  // namespace

ProgressLine::ProgressLine(std::string title, std::size_t case_count)
    : title_(std::move(title)),
      case_count_(case_count),
      began_s_(system_clock().now_s()),
      uses_colour_(terminal_takes_colour()) {}

ProgressLine::~ProgressLine() {
  draw_line("");
}

std::string ProgressLine::counter() const {
  if (case_count_ == 0) {
    return "[" + title_ + "]";
  }
  return fmt::format("[{}{}{}/{}]", title_, title_.empty() ? "" : " ", finished_ + 1, case_count_);
}

std::string ProgressLine::coloured(const std::string& text, int colour) const {
  return uses_colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text) : text;
}

void ProgressLine::show(const std::string& id, const Progress& progress) const {
  std::string text = counter() + " " + printable(progress.description());
  if (progress.samples > 0) {
    text += fmt::format(", {} samples", progress.samples);
  }
  if (progress.noise_percent) {
    text += fmt::format(", ±{:.2f}%", *progress.noise_percent);
  }
  if (progress.temperature_c) {
    text += fmt::format(", {:.0f} °C", *progress.temperature_c);
  }
  if (finished_ > 0) {
    const double per_case_s = (system_clock().now_s() - began_s_) / static_cast<double>(finished_);
    text +=
        fmt::format(", {:.0f} s left", per_case_s * static_cast<double>(case_count_ - finished_));
  }
  draw_line(text + "  " + printable(id));
}

void ProgressLine::finish_case(const CaseResult& result) {
  std::string outcome = coloured(timing_text(result), green);
  if (result.status != Status::ok) {
    outcome =
        result.status == Status::failed ? coloured("FAILED", red) : coloured("skipped", yellow);
    outcome += ": " + printable(result.reason);
  }
  for (const std::string& warning : result.warnings) {
    outcome += fmt::format("; {}: {}", coloured("warning", yellow), printable(warning));
  }
  draw_line("");
  std::cerr << fmt::format("{} {}  {}\n", counter(), printable(result.id), outcome);
  ++finished_;
}

}  // namespace gpubench
