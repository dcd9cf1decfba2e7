// Finds the steps and drifts in a series of numbers with noise and outliers. docs/history.md gives
// the method.
#pragma once

#include <array>
#include <span>
#include <string_view>
#include <vector>

namespace gpubench {

enum class ChangeKind { step, drift };
constexpr auto names_of(ChangeKind /*tag*/) {
  return std::array<std::string_view, 2>{"step", "drift"};
}

// The values from `begin` up to `end` lie around a line. It is level unless they drift.
struct Segment {
  std::size_t begin = 0;
  std::size_t end = 0;
  double first = 0;  // the line's height at `begin`
  double slope = 0;

  double at(std::size_t index) const {
    return first + slope * (static_cast<double>(index) - static_cast<double>(begin));
  }
  double last() const { return at(end - 1); }
};

struct ChangePoint {
  ChangeKind kind = ChangeKind::step;
  std::size_t segment = 0;  // that it begins
  // The value before `earliest` is surely unchanged, and the one at `latest` surely changed.
  std::size_t earliest = 0;
  std::size_t latest = 0;
  double before = 0;
  double after = 0;
};

struct SeriesFit {
  std::vector<Segment> segments;
  std::vector<ChangePoint> changes;
  bool has_two_modes = false;      // it flips between two levels, and the flips are no changes
  bool last_stands_apart = false;  // an outlier, or a step that no second value confirms yet
};

// Needs a value, and a deviation above zero. A change of `large` is believed once two values show
// it, even if they disagree.
SeriesFit fit_series(std::span<const double> values, double deviation, double large);

}  // namespace gpubench
