#include "src/analysis/recency.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_map>

#include <gpubench/detail/statistics.hpp>

#include "src/analysis/case_keys.hpp"
#include "src/analysis/change.hpp"
#include "src/support/dates.hpp"

namespace gpubench {
namespace {

constexpr double hour_s = 3600;
constexpr double day_s = 24 * hour_s;

bool is_later(const Context& newer, const Context& older, double by_s) {
  const auto now = seconds_of(newer.date);
  const auto then = seconds_of(older.date);
  return now && then && *now > *then + by_s;
}

void sort_by_date(std::vector<DatedEntry>& entries) {
  std::ranges::stable_sort(entries, {},
                           [](auto& entry) { return seconds_of(entry.context->date); });
}

bool are_other_builds(const Context& a, const Context& b) {
  return !a.build_name().empty() && !b.build_name().empty() && a.build_name() != b.build_name();
}

// A commit alone does not tell: its working tree may have changed.
bool are_one_build(const Context& a, const Context& b) {
  return !a.build.empty() && a.build_name() == b.build_name();
}

bool supersedes(const Context& newer, const Context& older) {
  return is_later(newer, older, are_other_builds(newer, older) ? 0 : day_s);
}

using RunTimes = std::span<const double>;  // a case's times, oldest first

RunTimes latest(RunTimes times, std::size_t count) {
  return times.last(std::min(count, times.size()));
}

// Of two runs, neither can be told to be the stalled one.
std::vector<double> steady(RunTimes times) {
  const std::vector<double> all(times.begin(), times.end());
  return all.size() < 3 ? all : without_stall(all);
}

// The last two runs before the split lie a factor from the newest ones. Measuring from those, and
// not from the split, also ends a history that has drifted.
bool is_large_step(RunTimes before, RunTimes after, double factor) {
  const auto [early_low, early_high] = std::ranges::minmax(latest(before, 2));
  const auto [late_low, late_high] = std::ranges::minmax(steady(latest(after, 4)));
  // A stall only adds time, so one run can show a fall, but not a rise.
  return early_low >= factor * late_high || (after.size() > 1 && late_low >= factor * early_high);
}

bool lie_apart(RunTimes before, RunTimes after) {
  constexpr double deviations = 8;  // every split of a history is tried, and with few runs
  const Moments early = moments_of(before);
  const Moments late = moments_of(after);
  const double freedom = early.count + late.count - 2;
  const double gap = std::max(std::ranges::min(before) - std::ranges::max(after),
                              std::ranges::min(after) - std::ranges::max(before));
  return freedom < 2
             ? gap > 0.15 * late.mean
             : gap > std::max(0.05 * late.mean,
                              deviations * std::sqrt((early.squares + late.squares) / freedom));
}

// The earlier level may have begun with a step of its own, so its last few runs are tried alone.
bool is_small_step(RunTimes before, RunTimes after) {
  constexpr std::array<std::size_t, 3> lengths{2, 3, 8};
  constexpr std::size_t min_runs = 5;   // fewer, picked from a longer history, agree by chance
  constexpr std::size_t max_runs = 64;  // that are set against the earlier ones
  const std::vector<double> late = steady(after.first(std::min(after.size(), max_runs)));
  return late.size() > 1 && std::ranges::any_of(lengths, [&](std::size_t length) {
           return (length >= before.size() || length + late.size() >= min_runs) &&
                  lie_apart(latest(before, length), late);
         });
}

bool is_step(RunTimes before, RunTimes after, const Context& older, const Context& newer) {
  if (are_one_build(newer, older) || !is_later(newer, older, 0)) {
    return false;
  }
  if (are_other_builds(newer, older)) {
    // On a noisy machine, one or two runs are a quarter off by chance.
    const bool is_beyond_chance = after.size() >= 3 || lie_apart(latest(before, 3), after);
    return is_large_step(before, after, is_beyond_chance ? large_slowdown : 1.5) ||
           is_small_step(before, after);
  }
  // The files name no build, so the step must be more than another shared runner would make.
  return after.size() >= 3 && is_large_step(before, after, 2);
}

}  // namespace

LatestRuns::LatestRuns(const Files& all, std::vector<std::string>& notes) {
  if (all.size() < 2) {
    files = all;
    return;
  }
  Files newest_first = all;
  std::ranges::stable_sort(newest_first, std::greater{},
                           [](const Results* file) { return seconds_of(file->context.date); });
  CaseKeys keys;
  keys.learn(all);
  std::unordered_map<std::string, const Results*> newest_with;
  for (const Results* file : newest_first) {
    for (const CaseResult& result : file->cases) {
      newest_with.try_emplace(keys.key_of(result), file);
    }
  }
  for (const Results* file : all) {
    const auto newest = [&](const CaseResult& result) { return newest_with[keys.key_of(result)]; };
    const auto was_rerun = [&](const CaseResult& result) {
      return supersedes(newest(result)->context, file->context);
    };
    const auto rerun = std::ranges::find_if(file->cases, was_rerun);
    if (rerun == file->cases.end()) {
      files.push_back(file);
      continue;
    }
    const std::string& successor = newest(*rerun)->source;
    if (std::ranges::all_of(file->cases, was_rerun)) {
      notes.push_back(
          fmt::format("{}: left out, as {} is a later run of its cases", file->source, successor));
      continue;
    }
    const bool is_current = std::ranges::all_of(file->cases, [&](const CaseResult& result) {
      return !was_rerun(result) || are_one_build(newest(result)->context, file->context);
    });
    Results& remainder = remainders_.emplace_back(*file);
    const std::size_t count = std::erase_if(remainder.cases, was_rerun);
    (is_current ? files : outdated).push_back(&remainder);
    notes.push_back(fmt::format(
        "{}: {} of its cases are left out, as {} is a later run of them{}", file->source, count,
        successor,
        is_current ? "" : "; the rest may be of an older build, so only their faults count"));
  }
}

const CaseResult* newest_if_distinct(std::vector<DatedEntry> entries) {
  std::erase_if(entries, [](const DatedEntry& entry) { return !entry.result->time_us; });
  if (entries.size() < 2) {
    return nullptr;
  }
  sort_by_date(entries);
  const Context& newest = *entries.back().context;
  const Context& previous = *entries[entries.size() - 2].context;
  const bool is_repeat = are_one_build(newest, previous) && !is_later(newest, previous, hour_s);
  return is_repeat ? nullptr : entries.back().result;
}

Entries since_last_step(std::vector<DatedEntry> entries) {
  sort_by_date(entries);
  std::vector<std::size_t> owners;  // the entry of each time
  std::vector<double> times;
  for (std::size_t i = 0; i < entries.size(); ++i) {
    for (const Run& run : runs_of(*entries[i].result)) {
      if (!run.disturbed) {
        owners.push_back(i);
        times.push_back(run.median_us);
      }
    }
  }
  std::size_t first = 0;
  for (std::size_t later = 1; later < times.size() && first == 0; ++later) {
    const std::size_t split = times.size() - later;
    if (is_step(RunTimes(times).first(split), RunTimes(times).last(later),
                *entries[owners[split - 1]].context, *entries[owners[split]].context)) {
      first = owners[split];
    }
  }
  Entries kept;
  std::ranges::transform(std::span(entries).subspan(first), std::back_inserter(kept),
                         &DatedEntry::result);
  return kept;
}

}  // namespace gpubench
