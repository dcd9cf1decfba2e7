#include "src/report/result_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <unordered_map>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "src/model/case_id.hpp"
#include "src/report/explanation.hpp"

namespace gpubench {
namespace {

using Group = std::vector<const CaseResult*>;

std::vector<Group> by_benchmark(const std::vector<CaseResult>& cases) {
  std::vector<Group> groups;
  std::map<std::pair<std::string, std::string>, std::size_t> places;
  for (const CaseResult& result : cases) {
    const auto [place, added] = places.try_emplace({result.suite, result.benchmark}, groups.size());
    if (added) {
      groups.emplace_back();
    }
    groups[place->second].push_back(&result);
  }
  return groups;
}

struct AxisUse {
  Point fixed;
  std::vector<std::string> varying;
};

AxisUse axis_use(const Group& group) {
  Point first_values;
  for (const CaseResult* result : group) {
    for (const auto& [axis, value] : result->params) {
      if (first_values.find(axis) == nullptr) {
        first_values.set(axis, value);
      }
    }
  }
  AxisUse use;
  for (const Point::Entry& first : first_values) {
    const bool fixed = std::ranges::all_of(group, [&](const CaseResult* result) {
      const Value* value = result->params.find(first.first);
      return value != nullptr && *value == first.second;
    });
    if (fixed) {
      use.fixed.set(first.first, first.second);
    } else {
      use.varying.push_back(first.first);
    }
  }
  return use;
}

std::string note_on(const CaseResult& result) {
  if (result.status != Status::ok) {
    return (result.status == Status::failed ? "FAILED: " : "skipped: ") + result.reason_code;
  }
  std::vector<std::string_view> notes;
  const auto add_if = [&](bool holds, std::string_view note) {
    if (holds) {
      notes.push_back(note);
    }
  };
  const Conditions conditions = result.conditions.value_or(Conditions{});
  add_if(!result.time_us && result.checked && !result.has_failed(), "passed");
  add_if(!result.checked, "unchecked");
  add_if(result.goal_met == false, result.reason_code.empty() ? "TARGET MISSED" : "FAILED ONCE");
  add_if(result.was_unblocked(), "unblocked");
  add_if(result.sampling && result.sampling->noisy, "noisy");
  add_if(conditions.power_capped, "power-capped");
  add_if(conditions.throttled, "throttled");
  add_if(conditions.gate_missed, "gate missed");
  add_if(conditions.other_process, "shared GPU");
  return fmt::to_string(fmt::join(notes, ", "));
}

std::string cell(const std::optional<double>& value, std::string_view format) {
  return value ? fmt::format(fmt::runtime(format), *value) : "";
}

std::string figure_cell(const std::optional<double>& value) {
  return value ? figure_text(*value) : "";
}

// Where the samples are too few for an interval.
std::string best_of_few(const CaseResult& result) {
  const std::optional<Times>& times = result.time_us;
  const bool has_several = result.sampling && result.sampling->samples > 1;
  return has_several && times && times->min && !times->ci_low ? time_text(*times->min) : "";
}

using Medians = std::unordered_map<std::string, double>;

std::optional<double> ratio_to_reference(const CaseResult& result, const Medians& medians) {
  if (!result.comparison_axis || !result.time_us) {
    return std::nullopt;
  }
  Point reference = result.params;
  reference.set(result.comparison_axis->axis, result.comparison_axis->reference);
  const auto found = medians.find(identity("", "", reference));
  if (found == medians.end() || found->second <= 0) {
    return std::nullopt;
  }
  return result.time_us->median / found->second;
}

std::map<std::string, std::string> counter_units(const Group& group) {
  constexpr std::size_t max_shown = 32;  // another tool's file may have any number
  std::map<std::string, std::string> units;
  for (const CaseResult* result : group) {
    for (const auto& [name, counter] : result->counters) {
      if (units.size() < max_shown && !is_shown_in_explanation(*result, counter)) {
        units.try_emplace(name, counter.unit);
      }
    }
  }
  return units;
}

std::vector<Column> columns_of(const CaseResult& first, const AxisUse& use,
                               const std::map<std::string, std::string>& units) {
  std::vector<Column> columns;
  for (const std::string& axis : use.varying) {
    const Value* example = first.params.find(axis);
    const bool is_number = example != nullptr && example->kind() != Value::Kind::text;
    columns.push_back({axis, is_number ? Align::right : Align::left});
  }
  for (const char* heading : {"median", "±", "best", "GB/s", "TFLOP/s", "of ceiling"}) {
    columns.push_back({heading, Align::right});
  }
  columns.push_back({first.comparison_axis ? "× " + first.comparison_axis->reference.spelled() : "",
                     Align::right});
  for (const auto& [name, unit] : units) {
    columns.push_back({unit.empty() ? name : fmt::format("{} {}", name, unit), Align::right});
  }
  columns.push_back({"note"});
  return columns;
}

BenchmarkTable table_of(const Group& group) {
  const CaseResult& first = *group.front();
  const AxisUse use = axis_use(group);
  std::string title = first.suite + "/" + first.benchmark;
  for (const auto& [axis, value] : use.fixed) {
    // An option that a benchmark has gained, and that is off, says nothing about these cases.
    const Value* implied = first.implied_params.find(axis);
    if (value != "none" || implied == nullptr || *implied != value) {
      title += fmt::format("  {}={}", axis, value.spelled());
    }
  }
  Medians medians;
  for (const CaseResult* result : group) {
    if (result->time_us) {
      medians[identity("", "", result->params)] = result->time_us->median;
    }
  }

  const std::map<std::string, std::string> units = counter_units(group);
  Table table;
  table.columns = columns_of(first, use, units);
  for (const CaseResult* result : group) {
    auto& row = table.rows.emplace_back();
    for (const std::string& axis : use.varying) {
      const Value* value = result->params.find(axis);
      row.push_back(value == nullptr ? "" : value->spelled());
    }
    const Rates rates = result->rates.value_or(Rates{});
    row.push_back(result->time_us ? time_text(result->time_us->median) : "");
    row.push_back(result->time_us ? cell(margin_percent(*result->time_us), "{:.2f}%") : "");
    row.push_back(best_of_few(*result));
    row.push_back(figure_cell(rates.gb_per_s));
    row.push_back(figure_cell(rates.tflop_per_s));
    row.push_back(cell(rates.ceiling_percent, "{:.1f}%"));
    row.push_back(cell(ratio_to_reference(*result, medians), "{:.3f}"));
    for (const auto& [name, unit] : units) {
      const auto counter = result->counters.find(name);
      row.push_back(counter == result->counters.end() ? "" : figure_text(counter->second.value));
    }
    row.push_back(note_on(*result));
  }
  return {title, without_empty_columns(table)};
}

}  // namespace

std::vector<BenchmarkTable> benchmark_tables(const std::vector<CaseResult>& cases) {
  std::vector<BenchmarkTable> tables;
  std::ranges::transform(by_benchmark(cases), std::back_inserter(tables), table_of);
  return tables;
}

std::string device_line(const DeviceRecord& device) {
  std::string line = device.name + (device.backend.empty() ? "" : " (" + device.backend + ")");
  std::string_view separator = ": ";
  for (const auto& [name, rate] : device.ceilings) {
    line +=
        fmt::format("{}{} {} {}", std::exchange(separator, ", "), name.substr(0, name.find('_')),
                    figure_text(rate), name.ends_with("gb_per_s") ? "GB/s" : "TFLOP/s");
  }
  if (device.timer_floor_us) {
    line += fmt::format("{}timer floor {}", separator, time_text(*device.timer_floor_us));
  }
  return line;
}

std::string counts_line(const std::vector<CaseResult>& cases) {
  const auto noisy = std::ranges::count_if(
      cases, [](const CaseResult& result) { return result.sampling && result.sampling->noisy; });
  const auto failed = std::ranges::count_if(cases, &CaseResult::has_failed);  // missed targets too
  const auto skipped = std::ranges::count(cases, Status::skipped, &CaseResult::status);
  return fmt::format("{} passed, {} failed, {} skipped, {} noisy",
                     std::ssize(cases) - failed - skipped, failed, skipped, noisy);
}

std::vector<std::string> remark_lines(const Results& results) {
  std::map<std::string, int> remarks;
  for (const CaseResult& result : results.cases) {
    if (result.status == Status::skipped && !results.dry_run) {
      ++remarks["skipped: " + result.reason];
    }
    for (const std::string& note : result.notes) {
      ++remarks["note: " + note];
    }
    for (const std::string& warning : result.warnings) {
      ++remarks["warning: " + warning];
    }
  }
  std::vector<std::string> lines;
  lines.reserve(remarks.size());
  for (const auto& [remark, count] : remarks) {
    lines.push_back(remark + (count > 1 ? fmt::format(" ({} cases)", count) : ""));
  }
  return lines;
}

std::string results_text(const Results& results) {
  std::string text;
  if (!results.context.devices.empty()) {
    text += printable(device_line(results.context.devices.front())) + "\n\n";
  }
  for (const auto& [title, table] : benchmark_tables(results.cases)) {
    text += printable(title) + "\n" + aligned_text(table) + "\n";
  }
  text += explanations_text(results);
  for (const std::string& remark : remark_lines(results)) {
    text += printable(remark) + "\n";
  }
  for (const CaseResult& result : results.cases) {
    if (result.status == Status::failed) {
      text += fmt::format("FAILED {}\n  {}\n", printable(result.id), printable(result.reason));
    }
  }
  return text + counts_line(results.cases) +
         (results.complete ? "\n" : "; the run is incomplete\n");
}

}  // namespace gpubench
