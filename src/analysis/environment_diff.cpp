#include "src/analysis/environment_diff.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <set>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/units.hpp>

namespace gpubench {
namespace {

// Ceilings and the timer's floor are measured, so they never repeat exactly.
constexpr double notable_share = 0.01;

struct Facts {
  std::map<std::string, std::set<std::string>> stated;
  std::map<std::string, std::vector<double>> measured;

  void state(const std::string& what, const std::string& value) {
    if (!value.empty()) {
      stated[what].insert(value);
    }
  }

  void add(const DeviceRecord& device) {
    state("device", device.name);
    state("card", device.uuid);
    if (device.power_limit_w) {
      state("power limit", fmt::format("{} W", *device.power_limit_w));
    }
    if (device.timer_floor_us) {
      measured["timer_floor_us"].push_back(*device.timer_floor_us);
    }
    for (const auto& [name, rate] : device.ceilings) {
      measured["ceiling " + name].push_back(rate);
    }
  }

  void add(const Context& context) {
    state("commit", context.commit);
    state("host", context.host);
    for (const auto& [name, version] : context.versions) {
      state(name, version);
    }
    for (const auto& [name, value] : context.settings) {
      state("setting " + name, value.spelled());
    }
    state("setting power", power_of(context));
    for (const auto& [name, value] : context.labels) {
      state("label " + name, value);
    }
    if (!context.devices.empty()) {
      add(context.devices.front());
    }
  }
};

Facts facts_of(const Files& files) {
  Facts facts;
  for (const Results* file : files) {
    facts.add(file->context);
  }
  return facts;
}

}  // namespace

std::vector<Difference> environment_diff(const Match& match) {
  Facts base = facts_of(match.base);
  Facts next = facts_of(match.next);
  for (const auto& [what, values] : next.stated) {
    base.stated.try_emplace(what);
  }
  std::vector<Difference> differences;
  for (const auto& [what, values] : base.stated) {
    if (values != next.stated[what]) {
      differences.push_back({what, fmt::to_string(fmt::join(values, ", ")),
                             fmt::to_string(fmt::join(next.stated[what], ", "))});
    }
  }
  for (const auto& [what, values] : base.measured) {
    if (!next.measured.contains(what)) {
      continue;
    }
    const double before = median_of(values);
    const double after = median_of(next.measured[what]);
    if (std::abs(after - before) > notable_share * std::abs(before)) {
      differences.push_back({what, figure_text(before), figure_text(after)});
    }
  }
  return differences;
}

std::map<std::string, std::string> stated_facts(const Context& context) {
  Facts facts;
  facts.add(context);
  std::map<std::string, std::string> stated;
  for (const auto& [what, values] : facts.stated) {
    stated[what] = *values.begin();
  }
  return stated;
}

std::vector<std::string> incomplete_files(const Files& files, const std::string& side) {
  std::vector<std::string> lines;
  for (const Results* file : files) {
    if (!file->complete) {
      lines.push_back(fmt::format("{} is incomplete; finish it with run --resume",
                                  file->source.empty() ? side : file->source));
    }
  }
  return lines;
}

std::vector<std::string> absent_shards(const Files& files, const std::string& side) {
  std::map<std::pair<std::string, std::int64_t>, std::set<std::int64_t>> present;
  for (const Results* file : files) {
    if (const auto& shard = file->context.shard) {
      present[{file->context.plan, shard->count}].insert(shard->index);
    }
  }
  constexpr std::size_t max_named = 16;
  std::vector<std::string> lines;
  for (const auto& [run, indices] : present) {
    const std::int64_t count = run.second;
    std::vector<std::string> absent;
    for (std::int64_t index = 1; index <= count && absent.size() <= max_named; ++index) {
      if (!indices.contains(index)) {
        absent.push_back(absent.size() < max_named ? fmt::format("{}/{}", index, count) : "...");
      }
    }
    if (!absent.empty()) {
      lines.push_back(fmt::format("{} lacks shard {}; put every shard of the run in one folder",
                                  side, fmt::join(absent, ", ")));
    }
  }
  return lines;
}

}  // namespace gpubench
