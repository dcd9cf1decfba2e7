#include "src/io/results_csv.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include <gpubench/detail/text.hpp>

namespace gpubench {
namespace {

std::string cell(std::string text) {
  // A spreadsheet would run such text as a formula; after an apostrophe it stays text.
  const auto first = text.find_first_not_of(' ');
  if (first != std::string::npos && text.find_first_of("=+-@\t\r") == first) {
    text.insert(0, 1, '\'');
  }
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) {
    return text;
  }
  return '"' + boost::replace_all_copy(text, "\"", "\"\"") + '"';
}

std::string cell(const Value& value) {
  return value.kind() == Value::Kind::text ? cell(value.text()) : value.spelled();
}

template <class T>
std::string cell(const std::optional<T>& value) {
  return value ? fmt::to_string(*value) : "";
}

template <class Record, class Member>
std::string cell(const std::optional<Record>& record, Member Record::* member) {
  return record ? cell(std::optional((*record).*member)) : "";
}

using Cells = std::vector<std::pair<std::string_view, std::string>>;

Cells name_cells(const CaseResult& result) {
  return {{"id", cell(result.id)},
          {"suite", cell(result.suite)},
          {"benchmark", cell(result.benchmark)}};
}

Cells figure_cells(const CaseResult& result) {
  return {
      {"backend", cell(result.backend)},
      {"status", std::string(names_of(result.status).at(static_cast<std::size_t>(result.status)))},
      {"reason_code", cell(result.reason_code)},
      {"checked", fmt::to_string(result.checked)},
      {"median_us", cell(result.time_us, &Times::median)},
      {"mean_us", cell(result.time_us, &Times::mean)},
      {"min_us", cell(result.time_us, &Times::min)},
      {"ci_low_us", cell(result.time_us, &Times::ci_low)},
      {"ci_high_us", cell(result.time_us, &Times::ci_high)},
      {"noise_percent", cell(result.sampling, &SamplingRecord::noise_percent)},
      {"sample_count", cell(result.sampling, &SamplingRecord::samples)},
      {"stopped_by", cell(result.sampling ? result.sampling->stopped_by : std::string())},
      {"blocked", cell(result.method, &Method::blocked)},
      {"traffic_bytes", cell(result.traffic_bytes)},
      {"gb_per_s", cell(result.rates, &Rates::gb_per_s)},
      {"tflop_per_s", cell(result.rates, &Rates::tflop_per_s)},
      {"items_per_s", cell(result.rates, &Rates::items_per_s)},
      {"ceiling_percent", cell(result.rates, &Rates::ceiling_percent)},
      {"temperature_c", cell(result.conditions, &Conditions::temperature_c)},
      {"clock_mhz", cell(result.conditions, &Conditions::clock_mhz)},
      {"reason", cell(result.reason)},
      {"warnings", cell(fmt::to_string(fmt::join(result.warnings, "; ")))},
      {"checked_calls", cell(result.checked_calls)},
      {"goal_met", cell(result.goal_met)},
  };
}

constexpr std::string_view source_column = "source_file";

struct Row {
  const CaseResult* result;
  std::string_view source;
};

// In the order in which the rows first name them.
std::vector<std::string> keys_of(const std::vector<Row>& rows, auto member) {
  std::vector<std::string> keys;
  std::set<std::string> seen;
  for (const Row& row : rows) {
    for (const auto& [key, value] : row.result->*member) {
      if (seen.insert(key).second) {
        keys.push_back(key);
      }
    }
  }
  return keys;
}

// A file may use any name. Those that are free stay as they are.
std::vector<std::string> headings(const std::vector<std::string>& names, const std::string& prefix,
                                  std::set<std::string>& taken) {
  const auto take = [&](const std::string& name) {
    return !is_csv_column(name) && taken.insert(name).second;
  };
  std::vector<bool> is_free;
  std::ranges::transform(names, std::back_inserter(is_free), take);
  std::vector<std::string> cells;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::string name = names[i];
    for (bool has_name = is_free[i]; !has_name; has_name = take(name)) {
      name.insert(0, prefix);
    }
    cells.push_back(cell(name));
  }
  return cells;
}

// `pick` takes a column's name for the header, or its text for a row.
std::string line(const CaseResult& result, const std::vector<std::string>& params,
                 const std::vector<std::string>& counters, auto pick) {
  std::vector<std::string> cells;
  const auto add = [&](const Cells& part) {
    for (const auto& entry : part) {
      cells.emplace_back(entry.*pick);
    }
  };
  add(name_cells(result));
  cells.insert(cells.end(), params.begin(), params.end());
  add(figure_cells(result));
  cells.insert(cells.end(), counters.begin(), counters.end());
  return fmt::to_string(fmt::join(cells, ","));
}

std::string csv_of(const std::vector<Row>& rows, bool with_source) {
  const auto finished_line = [&](std::string text, std::string_view source) {
    return std::move(text) + (with_source ? "," + cell(std::string(source)) : "") + "\r\n";
  };
  const std::vector<std::string> axes = keys_of(rows, &CaseResult::params);
  const std::vector<std::string> metrics = keys_of(rows, &CaseResult::counters);
  std::set<std::string> taken;
  std::vector<std::string> params = headings(axes, "param_", taken);
  std::vector<std::string> counters = headings(metrics, "counter_", taken);
  std::string text =
      finished_line(line({}, params, counters, &Cells::value_type::first), source_column);
  for (const auto& [result, source] : rows) {
    for (std::size_t i = 0; i < axes.size(); ++i) {
      const Value* value = result->params.find(axes[i]);
      params[i] = value == nullptr ? "" : cell(*value);
    }
    for (std::size_t i = 0; i < metrics.size(); ++i) {
      const auto counter = result->counters.find(metrics[i]);
      counters[i] = counter == result->counters.end() ? "" : fmt::to_string(counter->second.value);
    }
    text += finished_line(line(*result, params, counters, &Cells::value_type::second), source);
  }
  return text;
}

}  // namespace

bool is_csv_column(std::string_view name) {
  const auto named = [&](const auto& entry) { return same_name(entry.first, name); };
  return same_name(name, source_column) || std::ranges::any_of(name_cells({}), named) ||
         std::ranges::any_of(figure_cells({}), named);
}

std::string results_csv(const std::vector<CaseResult>& cases) {
  std::vector<Row> rows;
  rows.reserve(cases.size());
  for (const CaseResult& result : cases) {
    rows.push_back({&result, ""});
  }
  return csv_of(rows, false);
}

std::string runs_csv(const std::vector<Results>& runs) {
  std::vector<Row> rows;
  for (const Results& run : runs) {
    for (const CaseResult& result : run.cases) {
      rows.push_back({&result, run.source});
    }
  }
  return csv_of(rows, runs.size() > 1);
}

}  // namespace gpubench
