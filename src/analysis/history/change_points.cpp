#include "src/analysis/history/change_points.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include <gpubench/detail/statistics.hpp>

#include "src/analysis/history/segments.hpp"

namespace gpubench {
namespace {

// A value this many deviations from its line is not noise.
constexpr double apart_deviations = 4;

// A value this close to one of two modes belongs to it.
constexpr double mode_deviations = 2;

// Of a fitted line's height at either end, as a share of one value's variance.
double variance_at_end(const Segment& line) {
  return (line.slope == 0 ? 1 : 4) / static_cast<double>(line.end - line.begin);
}

class ChangeFinder {
 public:
  ChangeFinder(std::span<const double> values, double deviation, double large)
      : values_(values), deviation_(deviation), large_(large) {}

  SeriesFit find() {
    segments() = with_drifts(values_, deviation_, best_levels(values_, deviation_));
    split_off_first_value();
    split_off_last_values();
    std::vector<Range> ranges{{}};
    for (std::size_t i = 1; i < segments().size(); ++i) {
      ranges.push_back(place_boundary(segments()[i - 1], segments()[i]));
    }
    for (std::size_t i = 0; i < segments().size(); ++i) {
      if (i > 0 && !is_joined(i)) {
        add_step(i, ranges[i]);
      }
      if (segments()[i].slope != 0) {
        add_drift(i);
      }
    }
    const Segment& last = segments().back();
    fit_.last_stands_apart = stands_apart(values_.size() - 1, last) &&
                             !is_flip(last.last(), values_.back(), values_.size() - 1);
    return fit_;
  }

 private:
  struct Range {
    std::size_t earliest;
    std::size_t latest;
  };

  struct Stay {
    bool is_at_new_level;
    std::size_t last;
    std::size_t length;
  };

  std::vector<Segment>& segments() { return fit_.segments; }

  bool stands_apart(std::size_t index, const Segment& line) const {
    return std::abs(values_[index] - line.at(index)) > apart_deviations * deviation_;
  }

  Segment level_from(std::size_t begin) const {
    const std::span<const double> rest = values_.subspan(begin);
    return {begin, values_.size(), median_of({rest.begin(), rest.end()})};
  }

  // In a history of a few runs the first is all that came before, so it is not taken for an
  // outlier.
  void split_off_first_value() {
    constexpr std::size_t few = 5;
    if (segments().size() > 1 || values_.size() > few || values_.size() < 2) {
      return;
    }
    if (values_.size() == 2 && std::abs(values_[1] - values_[0]) > apart_deviations * deviation_) {
      segments() = {{0, 2, values_[0]}};
    } else if (stands_apart(0, segments()[0]) && !stands_apart(1, segments()[0]) &&
               !stands_apart(2, segments()[0])) {
      segments() = {{0, 1, values_[0]}, level_from(1)};
    }
  }

  // The price of a step grows with the series, but two values at its end must always do. Two
  // outliers in a row seldom agree.
  void split_off_last_values() {
    Segment& line = segments().back();
    const auto distance = [&](std::size_t i) { return values_[i] - line.at(i); };
    const std::size_t last = values_.size() - 1;
    std::size_t begin = line.end;
    while (begin > line.begin + 1 && stands_apart(begin - 1, line) &&
           distance(begin - 1) * distance(last) > 0) {
      --begin;
    }
    if (begin >= last) {
      return;
    }
    const bool agree = std::abs(values_[last] - values_[last - 1]) <
                       capped_deviations * std::numbers::sqrt2 * deviation_;
    const bool are_large =
        std::min(std::abs(distance(last)), std::abs(distance(last - 1))) > large_;
    if (agree || are_large || begin + 2 < line.end) {
      line.end = begin;
      segments().push_back(level_from(begin));
    }
  }

  // Whether a drift runs into this segment, or out of the one before, without a step.
  bool is_joined(std::size_t segment) const {
    const Segment& before = fit_.segments[segment - 1];
    const Segment& after = fit_.segments[segment];
    // Long lines are known more closely than one value is, so a smaller gap between them is a step.
    constexpr double step_errors = 5;
    const double error = std::sqrt(variance_at_end(before) + variance_at_end(after));
    return (before.slope != 0 || after.slope != 0) &&
           std::abs(after.first - before.at(after.begin)) <
               std::min(capped_deviations, step_errors * error) * deviation_;
  }

  // The series' stays at either of two levels, in turn. Other values are passed over.
  std::vector<Stay> stays_at(double old_level, double new_level) const {
    std::vector<Stay> stays;
    for (std::size_t i = 0; i < values_.size(); ++i) {
      const bool is_new = std::abs(values_[i] - new_level) < mode_deviations * deviation_;
      if (is_new || std::abs(values_[i] - old_level) < mode_deviations * deviation_) {
        if (stays.empty() || stays.back().is_at_new_level != is_new) {
          stays.push_back({is_new, i, 0});
        }
        stays.back().last = i;
        ++stays.back().length;
      }
    }
    return stays;
  }

  // Whether the series often goes back and forth between these two levels, and the stay that begins
  // at `index` is not far longer than the others.
  bool is_flip(double from, double to, std::size_t index) {
    constexpr std::size_t min_stays = 9;
    constexpr std::size_t far_longer = 3;
    constexpr double min_share = 0.05;  // outliers alone may hit a level now and then
    if (std::abs(to - from) < 3 * mode_deviations * deviation_) {
      return false;  // noise alone goes from one to the other
    }
    std::vector<Stay> others = stays_at(from, to);
    const auto entered = std::ranges::find_if(
        others, [&](const Stay& stay) { return stay.is_at_new_level && stay.last >= index; });
    if (others.size() < min_stays || entered == others.end()) {
      return false;
    }
    const std::size_t length = entered->length;
    others.erase(entered == others.begin() ? entered : entered - 1, entered + 1);
    std::size_t longest = 0;
    double at_new = 0;
    double at_old = 0;
    for (const Stay& stay : others) {
      longest = std::max(longest, stay.is_at_new_level ? stay.length : 0);
      (stay.is_at_new_level ? at_new : at_old) += static_cast<double>(stay.length);
    }
    const bool is_usual =
        length <= far_longer * longest && std::min(at_new, at_old) >= min_share * (at_new + at_old);
    fit_.has_two_modes = fit_.has_two_modes || is_usual;
    return is_usual;
  }

  // Tries each place for the boundary, and moves it to their median by likelihood. Returns the
  // range of those that cost little more than the best.
  Range place_boundary(Segment& before, Segment& after) const {
    constexpr double plausible_cost = 8;
    // With twice the usual cap: a value that fits one side is hardly an outlier of the other.
    const auto cost = [&](std::size_t i, const Segment& line) {
      return 2 * capped_cost(values_[i] - line.at(i), std::numbers::sqrt2 * deviation_);
    };
    const std::size_t first_place = before.begin + 1;
    std::vector<double> costs{0};
    for (std::size_t i = first_place; i + 2 < after.end || i < after.begin; ++i) {
      costs.push_back(costs.back() + cost(i, before) - cost(i, after));
    }
    const double least = std::ranges::min(costs);
    std::vector<std::size_t> plausible;
    std::vector<double> summed_likelihoods;
    double sum = 0;
    for (std::size_t i = 0; i < costs.size(); ++i) {
      if (costs[i] < least + plausible_cost) {
        plausible.push_back(first_place + i);
        summed_likelihoods.push_back(sum += std::exp((least - costs[i]) / 2));
      }
    }
    const std::size_t place = plausible[std::ranges::lower_bound(summed_likelihoods, sum / 2) -
                                        summed_likelihoods.begin()];
    after.first = after.at(place);
    after.begin = before.end = place;
    return {plausible.front(), plausible.back()};
  }

  void add_step(std::size_t segment, Range range) {
    const double before = segments()[segment - 1].last();
    const Segment& after = segments()[segment];
    if (!is_flip(before, after.first, after.begin)) {
      fit_.changes.push_back(
          {ChangeKind::step, segment, range.earliest, range.latest, before, after.first});
    }
  }

  void add_drift(std::size_t segment) {
    const Segment& line = segments()[segment];
    const bool goes_on = segment + 1 < segments().size() && is_joined(segment + 1);
    fit_.changes.push_back(
        {ChangeKind::drift, segment, line.begin + 1, line.end - 1,
         segment > 0 && is_joined(segment) ? segments()[segment - 1].last() : line.first,
         goes_on ? segments()[segment + 1].first : line.last()});
  }

  std::span<const double> values_;
  double deviation_;
  double large_;
  SeriesFit fit_;
};

}  // namespace

SeriesFit fit_series(std::span<const double> values, double deviation, double large) {
  return ChangeFinder(values, deviation, large).find();
}

}  // namespace gpubench
