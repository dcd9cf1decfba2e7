// Google Benchmark. The repetitions of a benchmark are the samples of one case, by real_time.
#include <boost/algorithm/string/split.hpp>

#include <map>
#include <unordered_map>
#include <unordered_set>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/text.hpp>

#include "src/io/importers/common.hpp"
#include "src/io/importers/importers.hpp"

namespace gpubench {
namespace google_benchmark {
namespace {

enum class Unit { ns, us, ms, s };
constexpr auto names_of(Unit /*tag*/) {
  return std::array<std::string_view, 4>{"ns", "us", "ms", "s"};
}

struct Row {
  std::string name;
  std::string run_name;
  std::string run_type;
  std::string aggregate;  // empty for a repetition
  Figure repetitions;
  Figure real_time;
  Unit time_unit = Unit::ns;
  Figure bytes_per_second;
  Figure items_per_second;
  // A user's counter may have one of these names, and is then a number.
  LooseValue error_occurred{""};
  LooseValue error_message{""};
  LooseValue skipped{""};
  LooseValue skip_message{""};

  bool has_error() const { return error_occurred.spelled() == "true"; }
  bool is_skipped() const { return skipped.spelled() == "true"; }

  double time_us() const {
    constexpr std::array sizes_ns{1.0, 1e3, 1e6, 1e9};
    return *real_time * sizes_ns.at(static_cast<std::size_t>(time_unit)) / 1e3;
  }

  static void fields(auto& self, auto&& field) {
    field("name", self.name, Required{});
    field("run_name", self.run_name);
    field("run_type", self.run_type);
    field("aggregate_name", self.aggregate);
    field("repetitions", self.repetitions);
    field("real_time", self.real_time);
    field("time_unit", self.time_unit);
    field("bytes_per_second", self.bytes_per_second);
    field("items_per_second", self.items_per_second);
    field("error_occurred", self.error_occurred);
    field("error_message", self.error_message);
    field("skipped", self.skipped);
    field("skip_message", self.skip_message);
  }
};

struct File {
  std::map<std::string, LooseValue> context;
  std::vector<Row> rows;

  static void fields(auto& self, auto&& field) {
    field("context", self.context);
    field("benchmarks", self.rows, Required{});
  }
};

// Older files mark an aggregate only by the end of its name. A benchmark's own name may end so too,
// but then it lacks the sibling that every mean and deviation has.
void name_runs(std::vector<Row>& rows) {
  std::unordered_set<std::string> names;
  for (const Row& row : rows) {
    names.insert(row.name);
  }
  for (Row& row : rows) {
    if (!row.run_name.empty()) {
      continue;
    }
    const std::string stem = row.name.substr(0, row.name.rfind('_'));
    const std::string suffix = row.name.substr(std::min(row.name.size(), stem.size() + 1));
    const auto has = [&](const char* sibling) { return names.contains(stem + sibling); };
    const bool is_statistic =
        (suffix == "mean" || suffix == "median" || suffix == "stddev" || suffix == "cv") &&
        has("_mean") && has("_stddev");
    const bool is_fit = (suffix == "BigO" || suffix == "RMS") && has("_BigO") && has("_RMS");
    const bool is_aggregate =
        row.run_type.empty() ? is_statistic || is_fit : row.run_type == "aggregate";
    row.run_name = is_aggregate ? stem : row.name;
    row.aggregate = is_aggregate ? suffix : "";
  }
}

using Rows = std::vector<const Row*>;

std::vector<Rows> by_run(const std::vector<Row>& rows) {
  std::vector<Rows> runs;
  std::unordered_map<std::string, std::size_t> places;
  for (const Row& row : rows) {
    if (row.aggregate != "BigO" && row.aggregate != "RMS") {
      const auto [place, added] = places.try_emplace(row.run_name, runs.size());
      (added ? runs.emplace_back() : runs[place->second]).push_back(&row);
    }
  }
  return runs;
}

// Only a number in its usual spelling, so that different names stay different cases.
Value argument_value(const std::string& text) {
  const auto number = number_in(text);
  return number && number->spelled() == text ? *number : Value(text);
}

// Copy/pinned/4096/threads:2/manual_time is the benchmark Copy/pinned, with three axes.
CaseResult named_case(const std::string& name) {
  CaseResult result{{.id = name, .suite = "google-benchmark", .backend = "host"}};
  std::vector<std::string> parts;
  boost::split(parts, name, [](char letter) { return letter == '/'; });
  result.benchmark = parts.front();
  for (const std::string& part : std::span(parts).subspan(1)) {
    const auto colon = part.find(':');
    const bool is_timing = part == "manual_time" || part == "real_time" || part == "process_time";
    const bool is_keyed = colon != std::string::npos && number_in(part.substr(colon + 1));
    const std::string axis = is_keyed ? part.substr(0, colon) : "timing";
    if ((is_keyed || is_timing) && result.params.find(axis) == nullptr) {
      add_param(result, axis, argument_value(is_keyed ? part.substr(colon + 1) : part));
    } else if (result.params.empty() && !number_in(part)) {
      result.benchmark += "/" + part;
    } else {
      add_param(result, fmt::format("arg{}", std::ranges::size(result.params) + 1),
                argument_value(part));
    }
    if (part == "manual_time") {
      result.backend.clear();  // the benchmark brings its own timer, as GPU code does
    }
  }
  return result;
}

const Row* timed_row(const Rows& rows, std::string_view aggregate) {
  const auto found = std::ranges::find_if(
      rows, [&](const Row* row) { return row->aggregate == aggregate && row->real_time; });
  return found == rows.end() ? nullptr : *found;
}

void add_repetitions(const Rows& rows, CaseResult& result) {
  for (const Row* row : rows) {
    if (row->aggregate.empty() && row->real_time) {
      result.samples_us.push_back(row->time_us());
    }
  }
  if (result.samples_us.empty()) {
    return;
  }
  const Moments samples = moments_of(result.samples_us);
  const double error_us = median_error(samples.deviation(), samples.count);
  result.time_us = times_around(median_of(result.samples_us),
                                samples.count > 1 ? std::optional(error_us) : std::nullopt);
  result.time_us->mean = samples.mean;
}

void add_aggregates(const Rows& rows, CaseResult& result) {
  const Row* median = timed_row(rows, "median");
  const Row* centre = median != nullptr ? median : timed_row(rows, "mean");
  if (centre == nullptr) {
    return;
  }
  std::optional<double> error_us;
  if (const Row* deviation = timed_row(rows, "stddev")) {
    // Older files do not give the count, but there were at least two.
    const double count = std::max(2.0, deviation->repetitions.value_or(0));
    error_us = median_error(std::abs(deviation->time_us()), count);
  }
  result.time_us = times_around(centre->time_us(), error_us);
}

// The rates follow the case's time, by the work that one of its rows implies.
void add_rates(const Rows& rows, CaseResult& result) {
  const Row* repetition = timed_row(rows, "");
  const Row* row = repetition != nullptr ? repetition : timed_row(rows, "median");
  const double time_us = result.time_us->median;
  if (row == nullptr || time_us <= 0) {
    return;
  }
  const auto scaled = [&](const Figure& rate) {
    return rate ? std::optional(*rate * row->time_us() / time_us) : std::nullopt;
  };
  set_rates(result, time_us, scaled(row->bytes_per_second), scaled(row->items_per_second));
}

CaseResult case_of(Rows rows, const std::string& program) {
  CaseResult result = named_case(rows.front()->run_name);
  result.tool_command = fmt::format("{} --benchmark_filter={}", shell_quoted(program),
                                    shell_quoted(exact_pattern(result.id)));
  Status without_time = Status::failed;
  if (const auto row = std::ranges::find_if(rows, &Row::has_error); row != rows.end()) {
    result.reason_code = "error";
    result.reason = (*row)->error_message.spelled();
  } else if (const auto skip = std::ranges::find_if(rows, &Row::is_skipped); skip != rows.end()) {
    without_time = Status::skipped;
    result.reason_code = "skipped";
    result.reason = (*skip)->skip_message.spelled();
  }
  // The other repetitions still count.
  std::erase_if(rows, [](const Row* row) { return row->has_error() || row->is_skipped(); });
  add_repetitions(rows, result);
  if (!result.time_us && result.reason_code.empty()) {
    add_aggregates(rows, result);
  }
  if (!result.time_us) {
    result.status = without_time;
    if (result.reason_code.empty()) {
      result.reason_code = "no_time";
      result.reason = "real_time is absent or not a finite number";
    }
    return result;
  }
  if (result.reason_code == "error") {
    result.goal_met = false;  // it serves as a baseline, and fails as NEW
  } else if (!std::exchange(result.reason_code, "").empty()) {
    result.notes.push_back("a repetition was skipped: " + std::exchange(result.reason, ""));
  }
  result.method = Method{.timer = result.backend.empty() ? "manual" : "loop"};
  add_rates(rows, result);
  return result;
}

}  // namespace
}  // namespace google_benchmark

Results decode_google_benchmark(const JsonIn& document) {
  auto file = decoded<google_benchmark::File>(document);
  const auto stated = [&](const char* key) {
    return file.context.contains(key) ? file.context[key].spelled() : "";
  };
  Results results{.complete = true, .tool = "Google Benchmark"};
  results.context.date = stated("date");
  results.context.host = stated("host_name");
  results.context.versions["Google Benchmark"] = stated("library_version");
  for (const char* key : {"library_build_type", "num_cpus", "cpu_scaling_enabled"}) {
    results.context.settings[key] = stated(key);
  }
  const std::string program = stated("executable").empty() ? unnamed_program : stated("executable");
  name_runs(file.rows);
  for (const google_benchmark::Rows& rows : by_run(file.rows)) {
    results.cases.push_back(case_of(rows, program));
  }
  number_duplicates(results.cases);
  return results;
}

}  // namespace gpubench
