#include "src/analysis/history/segments.hpp"

#include <cmath>
#include <limits>

#include <gpubench/detail/statistics.hpp>

namespace gpubench {
namespace {

// Of a step or a slope. Even in a short series it is above one value's cap, so a lone outlier is
// never a step.
double price_of_change(std::size_t count) {
  return 3 * std::log(std::max(30.0, static_cast<double>(count)));
}

// The values, thinned so that the search takes time in proportion to their number.
std::vector<double> candidate_levels(std::span<const double> values, double deviation) {
  constexpr std::size_t max_levels = 1000;
  std::vector<double> sorted(values.begin(), values.end());
  std::ranges::sort(sorted);
  std::vector<double> levels;
  for (const double value : sorted) {
    if (levels.empty() || value - levels.back() > deviation / 8) {
      levels.push_back(value);
    }
  }
  return thinned(levels, max_levels);
}

// Least squares over the values within the cap. A level segment stays level.
Segment refined(std::span<const double> values, double deviation, Segment line) {
  double count = 0;
  double sum_x = 0;
  double sum_y = 0;
  double sum_xx = 0;
  double sum_xy = 0;
  for (std::size_t i = line.begin; i < line.end; ++i) {
    const auto x = static_cast<double>(i - line.begin);
    const double y = values[i] - line.at(i);
    if (std::abs(y) < capped_deviations * deviation) {
      count += 1;
      sum_x += x;
      sum_y += y;
      sum_xx += x * x;
      sum_xy += x * y;
    }
  }
  if (count > 1) {
    const double tilt =
        line.slope == 0 ? 0 : (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x * sum_x);
    line.slope += tilt;
    line.first += (sum_y - tilt * sum_x) / count;
  }
  return line;
}

Segment sloping_segment(std::span<const double> values, double deviation, std::size_t begin,
                        std::size_t end) {
  const std::size_t lag = (end - begin) / 2;
  std::vector<double> rises;
  for (std::size_t i = begin; i + lag < end; ++i) {
    rises.push_back(values[i + lag] - values[i]);
  }
  Segment line{begin, end, 0, median_of(std::move(rises)) / static_cast<double>(lag)};
  std::vector<double> heights;
  for (std::size_t i = begin; i < end; ++i) {
    heights.push_back(values[i] - line.at(i));
  }
  line.first = median_of(std::move(heights));
  return refined(values, deviation, line);
}

double cost_of_segment(std::span<const double> values, double deviation, const Segment& line) {
  double cost = 0;
  for (std::size_t i = line.begin; i < line.end; ++i) {
    cost += capped_cost(values[i] - line.at(i), deviation);
  }
  return cost;
}

// A late step against a drift goes back to an earlier level, so the levels alone do not show it.
void split_off_late_step(std::span<const double> values, double deviation,
                         std::vector<Segment>& segments) {
  constexpr std::size_t max_length = 40;
  const Segment drift = segments.back();
  const auto cost_of = [&](const Segment& line) {
    return cost_of_segment(values, deviation, line);
  };
  double least = cost_of(drift) - price_of_change(values.size());
  std::vector<Segment> best{drift};
  for (std::size_t length = 2; length <= std::min(max_length, (drift.end - drift.begin) / 3);
       ++length) {
    const std::size_t split = drift.end - length;
    const Segment before =
        refined(values, deviation, {drift.begin, split, drift.first, drift.slope});
    const std::span<const double> late = values.subspan(split, length);
    const Segment after =
        refined(values, deviation, {split, drift.end, median_of({late.begin(), late.end()})});
    if (const double cost = cost_of(before) + cost_of(after); cost < least) {
      least = cost;
      best = {before, after};
    }
  }
  segments.pop_back();
  segments.insert(segments.end(), best.begin(), best.end());
}

}  // namespace

// One pass keeps, for each level, the cheapest way to be on it now and where that stay began.
std::vector<Segment> best_levels(std::span<const double> values, double deviation) {
  const std::vector<double> levels = candidate_levels(values, deviation);
  const double price = price_of_change(values.size());
  std::vector<double> costs(levels.size());
  std::vector<std::size_t> begins(levels.size());
  std::vector<Segment> best_ending_at;
  double best_cost = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double after_step = best_cost + price;
    std::size_t best = 0;
    for (std::size_t level = 0; level < levels.size(); ++level) {
      if (costs[level] > after_step) {
        costs[level] = after_step;
        begins[level] = i;
      }
      costs[level] += capped_cost(values[i] - levels[level], deviation);
      best = costs[level] < costs[best] ? level : best;
    }
    best_cost = costs[best];
    best_ending_at.push_back({begins[best], i + 1, levels[best]});
  }
  std::vector<Segment> segments;
  for (std::size_t end = values.size(); end > 0; end = segments.back().begin) {
    segments.push_back(refined(values, deviation, best_ending_at[end - 1]));
  }
  std::ranges::reverse(segments);
  return segments;
}

std::vector<Segment> with_drifts(std::span<const double> values, double deviation,
                                 const std::vector<Segment>& levels) {
  // Within a series, a drift must replace two steps. Longer ones are only tried from its start.
  constexpr std::size_t min_levels = 3;
  constexpr std::size_t max_levels = 24;
  struct Choice {
    double cost = 0;  // of all the levels up to this one
    std::size_t first_level = 0;
    Segment segment;
  };
  const double price = price_of_change(values.size());
  std::vector<Choice> best(levels.size() + 1);
  for (std::size_t end = 1; end <= levels.size(); ++end) {
    best[end].cost = std::numeric_limits<double>::infinity();
    const auto consider = [&](std::size_t first, const Segment& line) {
      const double cost = best[first].cost + cost_of_segment(values, deviation, line) +
                          (line.slope == 0 ? price : 2 * price);
      if (cost < best[end].cost) {
        best[end] = {cost, first, line};
      }
    };
    consider(end - 1, levels[end - 1]);
    for (std::size_t first = 0; first + 1 < end; ++first) {
      const bool is_nearly_all = first == 0 && end + max_levels > levels.size();
      const bool is_all = first == 0 && end == levels.size();
      if (is_all || (end - first >= min_levels && (end - first <= max_levels || is_nearly_all))) {
        consider(first,
                 sloping_segment(values, deviation, levels[first].begin, levels[end - 1].end));
      }
    }
  }
  std::vector<Segment> segments;
  for (std::size_t end = levels.size(); end > 0; end = best[end].first_level) {
    segments.push_back(best[end].segment);
  }
  std::ranges::reverse(segments);
  if (segments.back().slope != 0) {
    split_off_late_step(values, deviation, segments);
  }
  return segments;
}

}  // namespace gpubench
