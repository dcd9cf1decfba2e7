#include "src/analysis/tuning/tuning.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "src/analysis/noise_model.hpp"

namespace gpubench {
namespace {

// Whether the race found no differences but those that noise would give.
bool all_points_tie(const TunedPoints& ranked, const CompareOptions& options) {
  constexpr std::size_t min_points = 3;
  constexpr double noise_deviations = 4;
  if (ranked.size() < min_points) {
    return false;
  }
  const std::size_t outliers = ranked.size() / 10;
  const double fast_us = ranked[outliers]->race_us().value();
  const double slow_us = ranked[ranked.size() - 1 - outliers]->race_us().value();
  return slow_us - fast_us <=
         std::max(options.threshold_percent / 100 * fast_us,
                  noise_deviations * process_noise(ranked[0]->race).deviation_us(fast_us));
}

void add_warnings(WorkloadChoice& choice, const CompareOptions& options) {
  const WorkloadSearch& search = *choice.search;
  std::vector<std::string>& warnings = choice.warnings;
  if (!search.is_exhausted && search.tried <= 10) {
    warnings.push_back(fmt::format(
        "the budget ended after {} of {:.0f} points, too few for a search; raise --budget",
        search.tried, search.space.size()));
  }
  if (choice.best == nullptr) {
    return;
  }
  if (choice.start == nullptr) {
    warnings.push_back(fmt::format("the default, {}, is not valid here, so no gain is given",
                                   point_text(search.space.default_point())));
  }
  if (!choice.best->race.checked) {
    warnings.emplace_back("the best point's result was not checked, so it may be wrong");
  }
  if (choice.gain && choice.gain->is_disturbed) {
    warnings.emplace_back("heat or another process disturbed the final; tune on a cool, idle GPU");
  }
  if (choice.best == choice.start) {
    if (all_points_tie(search.ranking(), options)) {
      warnings.emplace_back("all points tie; see whether the searched axes reach the kernel");
    }
    return;
  }
  for (const auto& [name, values, default_value] : search.space.axes) {
    const Value* value = choice.best->race.params.find(name);
    if (value != nullptr && value->kind() != Value::Kind::text && values.size() > 2 &&
        (*value == values.front() || *value == values.back())) {
      warnings.push_back(
          fmt::format("{}={} is at the end of its range; a better value may lie beyond", name,
                      value->spelled()));
    }
  }
}

TunedPoints ties_with(const TunedPoint& best, TunedPoints finalists,
                      const CompareOptions& options) {
  std::erase(finalists, &best);
  std::erase_if(finalists, [&](const TunedPoint* finalist) {
    const auto gap = gain_of(best.finals, finalist->finals, options);
    return !gap || gap->is_slower;
  });
  return finalists;
}

WorkloadChoice choice_for(const WorkloadSearch& search, const CompareOptions& options) {
  WorkloadChoice choice{
      .search = &search, .start = search.valid_default(), .winner = search.winner()};
  choice.best = choice.winner;
  if (choice.start != nullptr && choice.winner != nullptr && choice.winner != choice.start) {
    choice.gain = gain_of(choice.start->confirmations, choice.winner->confirmations, options);
    choice.best = choice.gain && choice.gain->is_faster ? choice.winner : choice.start;
  }
  if (choice.best != nullptr) {
    choice.ties = ties_with(*choice.best, search.finalists(), options);
  }
  if (choice.gain) {
    std::erase(choice.ties, choice.start);  // the confirmation has judged it
  }
  for (const TunedPoint& point : search.points) {
    if (point.late_loss || point.race.has_failed()) {
      choice.failures.push_back(&point);
    }
  }
  add_warnings(choice, options);
  return choice;
}

// The workloads share their workers, so their errors are not independent, and the margins add up.
std::optional<Gain> mean_gain(std::span<const WorkloadChoice> choices, const Point& point,
                              const CompareOptions& options) {
  const auto count = static_cast<double>(choices.size());
  double log_ratio = 0;
  Gain mean;
  for (const WorkloadChoice& choice : choices) {
    const TunedPoint* own = choice.search->find(point);
    if (own == choice.start) {
      continue;
    }
    const auto gain = gain_of(choice.start->confirmations, own->confirmations, options);
    if (!gain || gain->is_disturbed) {
      return std::nullopt;
    }
    log_ratio += std::log1p(gain->percent / 100) / count;
    mean.margin_percent += gain->margin_percent / count;
  }
  mean.percent = 100 * std::expm1(log_ratio);
  mean.is_faster = -mean.percent > std::max(mean.margin_percent, options.threshold_percent);
  return mean;
}

SharedChoice shared_choice(WorkloadGroup group, std::span<const WorkloadChoice> choices,
                           const CompareOptions& options) {
  SharedChoice shared{.group = group, .point = best_for_all(group)};
  if (!shared.point) {
    return shared;
  }
  const Point start = group.front().space.default_point();
  if (std::ranges::all_of(choices, [&](const WorkloadChoice& choice) {
        return choice.start != nullptr && choice.start->point == start;
      })) {
    shared.gain = mean_gain(choices, *shared.point, options);
    if (!shared.gain || !shared.gain->is_faster) {
      shared = {.group = group, .point = start, .is_default = true};
    }
  }
  for (const WorkloadChoice& choice : choices) {
    const TunedPoint* own = choice.search->find(*shared.point);
    const auto loss = own == choice.best
                          ? std::nullopt
                          : gain_of(choice.best->confirmations, own->confirmations, options);
    if (loss && loss->percent > shared.worst_loss_percent) {
      shared.worst_loss_percent = loss->percent;
      shared.worst_workload = choice.search;
    }
  }
  return shared;
}

}  // namespace

ExitCode Tuning::exit_code() const {
  const auto is_at_fault = [](const WorkloadChoice& choice) {
    const TunedPoint* start = choice.search->find(choice.search->space.default_point());
    return std::ranges::any_of(choice.failures, [&](const TunedPoint* failure) {
      return failure == start || choice.best == nullptr;
    });
  };
  if (std::ranges::any_of(workloads, is_at_fault)) {
    return ExitCode::verdict;
  }
  return std::ranges::any_of(workloads, &WorkloadChoice::best) ? ExitCode::done : ExitCode::machine;
}

Tuning conclude(const std::vector<WorkloadSearch>& workloads, std::string device,
                const CompareOptions& options) {
  Tuning tuning{.device = std::move(device)};
  for (const WorkloadGroup group : by_benchmark(workloads)) {
    for (const WorkloadSearch& search : group) {
      tuning.workloads.push_back(choice_for(search, options));
    }
    if (group.size() > 1) {
      tuning.shared.push_back(
          shared_choice(group, std::span(tuning.workloads).last(group.size()), options));
    }
  }
  return tuning;
}

}  // namespace gpubench
