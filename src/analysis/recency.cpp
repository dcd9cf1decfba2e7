#include "src/analysis/recency.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ctime>
#include <unordered_map>

#include <gpubench/detail/statistics.hpp>

#include "src/analysis/case_keys.hpp"

namespace gpubench {
namespace {

// Nothing unless the date is ISO 8601, with a T or a space.
std::optional<std::time_t> seconds_of(const Context& context) {
  std::tm parts{};
  const char* time = strptime(context.date.c_str(), "%Y-%m-%d", &parts);
  const char* zone = time == nullptr || *time == '\0' ? nullptr : strptime(time + 1, "%T", &parts);
  if (zone == nullptr) {
    return std::nullopt;
  }
  const long offset = strptime(zone, "%z", &parts) == nullptr ? 0 : parts.tm_gmtoff;
  return timegm(&parts) - offset;
}

bool are_other_builds(const Context& a, const Context& b) {
  return !a.build_name().empty() && !b.build_name().empty() && a.build_name() != b.build_name();
}

bool supersedes(const Context& newer, const Context& older) {
  constexpr std::time_t day = std::chrono::seconds(std::chrono::days(1)).count();
  const auto now = seconds_of(newer);
  const auto then = seconds_of(older);
  return now && then && *now > *then + (are_other_builds(newer, older) ? 0 : day);
}

bool is_step(std::span<const double> before, std::span<const double> after) {
  const Moments early = moments_of(before);
  const Moments late = moments_of(after);
  const double freedom = early.count + late.count - 2;
  const double gap = std::max(std::ranges::min(before) - std::ranges::max(after),
                              std::ranges::min(after) - std::ranges::max(before));
  return freedom < 2 ? gap > 0.15 * late.mean
                     : gap > std::max(0.05 * late.mean,
                                      6 * std::sqrt((early.squares + late.squares) / freedom));
}

}  // namespace

Files without_superseded(const Files& files, std::vector<std::string>& notes) {
  if (files.size() < 2) {
    return files;
  }
  Files newest_first = files;
  std::ranges::stable_sort(newest_first, std::greater{},
                           [](const Results* file) { return seconds_of(file->context); });
  CaseKeys keys;
  keys.learn(files);
  std::unordered_map<std::string, const Results*> newest_with;
  std::unordered_map<const Results*, const Results*> successors;
  for (const Results* file : newest_first) {
    for (const CaseResult& result : file->cases) {
      const auto holder = newest_with.find(keys.key_of(result));
      if (holder != newest_with.end() && supersedes(holder->second->context, file->context)) {
        successors[file] = holder->second;
        break;
      }
    }
    if (!successors.contains(file)) {
      for (const CaseResult& result : file->cases) {
        newest_with.try_emplace(keys.key_of(result), file);
      }
    }
  }
  Files kept;
  for (const Results* file : files) {
    if (successors.contains(file)) {
      notes.push_back(fmt::format("{}: left out, as {} is a later run of its cases", file->source,
                                  successors[file]->source));
    } else {
      kept.push_back(file);
    }
  }
  return kept;
}

Entries since_last_step(std::vector<DatedEntry> entries) {
  constexpr std::size_t max_runs = 64;  // that are searched for a step, from the newest
  std::ranges::stable_sort(entries, {}, [](auto& entry) { return seconds_of(*entry.context); });
  std::vector<std::size_t> timed;
  std::vector<double> times;
  for (std::size_t i = entries.size() - std::min(entries.size(), max_runs); i < entries.size();
       ++i) {
    if (entries[i].result->time_us) {
      timed.push_back(i);
      times.push_back(entries[i].result->time_us->median);
    }
  }
  std::size_t first = 0;
  for (std::size_t split = 1; split < times.size(); ++split) {
    const Context& newer = *entries[timed[split]].context;
    const Context& older = *entries[timed[split - 1]].context;
    if (are_other_builds(newer, older) && supersedes(newer, older) &&
        is_step(std::span(times).first(split), std::span(times).subspan(split))) {
      first = timed[split];
    }
  }
  Entries kept;
  std::ranges::transform(std::span(entries).subspan(first), std::back_inserter(kept),
                         &DatedEntry::result);
  return kept;
}

}  // namespace gpubench
