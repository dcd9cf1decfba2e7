// nvbench. A case's time is the median of its cold GPU samples; in older files, their mean.
#include <map>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/text.hpp>

#include "src/io/importers/common.hpp"
#include "src/io/importers/importers.hpp"
#include "src/model/case_id.hpp"

namespace gpubench {
namespace nvbench {
namespace {

// A list of entries that have names. Files from before 2022 use an object, keyed by those names.
template <class Entry>
struct NamedList : std::vector<Entry> {};

template <class Entry>
void decode(const JsonIn& json, NamedList<Entry>& list) {
  if (!json.is_object()) {
    gpubench::decode(json, static_cast<std::vector<Entry>&>(list));
    return;
  }
  for (auto& [name, entry] : decoded<std::map<std::string, Entry>>(json)) {
    list.emplace_back(std::move(entry)).name = name;
  }
}

struct Datum {
  std::string name;
  std::string type;
  Value value = "";

  // Numbers are written as text.
  Value typed() const {
    const bool is_number = type == "int64" || type == "float64";
    return is_number ? number_in(value.spelled()).value_or(value) : value;
  }

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("type", self.type);
    field("value", self.value);
  }
};

struct Summary {
  std::string tag;
  std::string name;
  std::vector<Datum> data;
  Datum old_datum;

  static void fields(auto& self, auto&& field) {
    field("tag", self.tag);
    field("name", self.name);
    field("data", self.data);
    field("value", self.old_datum);
  }
};

struct State {
  std::string name;
  std::optional<std::int64_t> device;
  NamedList<Datum> axis_values;
  NamedList<Summary> summaries;
  bool is_skipped = false;
  std::string skip_reason;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("device", self.device);
    field("axis_values", self.axis_values);
    field("summaries", self.summaries);
    field("is_skipped", self.is_skipped);
    field("skip_reason", self.skip_reason);
  }
};

struct Benchmark {
  std::string name;
  NamedList<State> states;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, Required{});
    field("states", self.states);
  }
};

struct Device {
  std::int64_t id = 0;
  std::string name;

  static void fields(auto& self, auto&& field) {
    field("id", self.id, Required{});
    field("name", self.name, Required{});
  }
};

struct Version {
  std::int64_t major = 0;
  std::string text;

  static void fields(auto& self, auto&& field) {
    field("major", self.major);
    field("string", self.text);
  }
};

struct Versions {
  Version layout;
  Version release;

  static void fields(auto& self, auto&& field) {
    field("json", self.layout);
    field("nvbench", self.release);
  }
};

struct Meta {
  std::vector<std::string> argv;
  Versions version;

  static void fields(auto& self, auto&& field) {
    field("argv", self.argv);
    field("version", self.version);
  }
};

struct File {
  Meta meta;
  std::vector<Device> devices;
  std::vector<Benchmark> benchmarks;

  static void fields(auto& self, auto&& field) {
    field("meta", self.meta);
    field("devices", self.devices);
    field("benchmarks", self.benchmarks, Required{});
  }
};

std::string tag_of(const Summary& summary) {
  static const std::map<std::string, std::string> old_names{
      {"Number of Samples (Cold)", "nv/cold/sample_size"},
      {"Average GPU Time (Cold)", "nv/cold/time/gpu/mean"},
      {"GPU Relative Standard Deviation (Cold)", "nv/cold/time/gpu/stdev/relative"},
      {"Element Throughput", "nv/cold/bw/item_rate"},
      {"Average Global Memory Throughput", "nv/cold/bw/global/bytes_per_second"}};
  const auto old = old_names.find(summary.name);
  return summary.tag.empty() && old != old_names.end() ? old->second : summary.tag;
}

using Figures = std::map<std::string, std::optional<double>>;

Figures figures_of(const State& state) {
  Figures figures;
  for (const Summary& summary : state.summaries) {
    const auto datum = std::ranges::find(summary.data, "value", &Datum::name);
    const Datum& held = datum == summary.data.end() ? summary.old_datum : *datum;
    if (const auto number = number_in(held.value.spelled())) {
      figures[tag_of(summary)] = number->real();
    }
  }
  return figures;
}

struct Measurement {
  std::string prefix;
  std::string time;
  std::string timer;
};

// The first that was attempted: batch times must not stand in for cold samples that were dropped.
Measurement headline_of(const Figures& figures) {
  const std::array<Measurement, 3> kinds{{{"nv/cold/", "time/gpu/", "events"},
                                          {"nv/cpu_only/", "time/cpu/", "host"},
                                          {"nv/batch/", "time/gpu/", "batch"}}};
  const auto* attempted = std::ranges::find_if(kinds, [&](const Measurement& kind) {
    const auto first = figures.lower_bound(kind.prefix);
    return first != figures.end() && first->first.starts_with(kind.prefix);
  });
  return attempted == kinds.end() ? kinds.front() : *attempted;
}

void add_times(const State& state, CaseResult& result) {
  Figures figures = figures_of(state);
  const auto [prefix, time, timer] = headline_of(figures);
  const auto seconds = figures[prefix + time + "mean"];
  const double samples = figures[prefix + "sample_size"].value_or(1);
  if (!seconds || samples < 1) {
    result.status = Status::skipped;
    result.reason_code = "no_samples";
    result.reason = "nvbench kept no sample";
    return;
  }
  const double mean_us = *seconds * 1e6;
  std::optional<double> error_us;
  if (const auto spread = figures[prefix + time + "stdev/relative"]; spread && samples > 1) {
    error_us = std::abs(*spread) * mean_us / std::sqrt(samples);
  }
  const auto in_us = [&, stem = prefix + time](const char* name) {
    const auto figure = figures[stem + name];
    return figure ? std::optional(*figure * 1e6) : std::nullopt;
  };
  const std::optional<double> median_us = in_us("median");
  result.time_us =
      times_around(median_us.value_or(mean_us),
                   median_us && error_us ? std::optional(median_error(*error_us, 1)) : error_us);
  result.time_us->mean = mean_us;
  result.time_us->min = in_us("min");
  result.time_us->max = in_us("max");
  result.median_is_mean = !median_us;
  if (!median_us) {
    result.notes.emplace_back("nvbench recorded no median, so the mean stands in its place");
  }
  result.method = Method{.timer = timer, .blocked = true};
  result.backend = timer == "host" ? "host" : "";
  set_rates(result, mean_us, figures[prefix + "bw/global/bytes_per_second"],
            figures[prefix + "bw/item_rate"]);
  if (const auto share = figures[prefix + "bw/global/utilization"]) {
    result.rates->ceiling = "memory bus";
    result.rates->ceiling_percent = 100 * *share;
  }
}

CaseResult case_of(const File& file, const Benchmark& benchmark, const State& state) {
  CaseResult result{{.suite = "nvbench", .benchmark = benchmark.name}};
  result.tool_command = shell_quoted(file.meta.argv.empty() ? unnamed_program : file.meta.argv[0]);
  if (state.device.value_or(-1) >= 0) {
    result.tool_command += fmt::format(" --devices {}", *state.device);
  }
  result.tool_command += " --benchmark " + shell_quoted(benchmark.name);
  for (const Datum& axis : state.axis_values) {
    const Value value = axis.typed();
    add_param(result, axis.name, value);
    result.tool_command += " --axis " + shell_quoted(axis.name + "=" + value.spelled());
  }
  result.id = spell_id(result.suite, result.benchmark, result.params);
  if (!state.is_skipped) {
    add_times(state, result);
    return result;
  }
  // nvbench reports an exception as a skip.
  const bool threw = state.skip_reason.starts_with("Unexpected error");
  result.status = threw ? Status::failed : Status::skipped;
  result.reason_code = threw ? "error" : "skipped";
  result.reason = state.skip_reason;
  return result;
}

Results empty_results(const File& file, const std::string& device_name) {
  Results results{.complete = true, .tool = "nvbench"};
  results.context.versions["nvbench"] = file.meta.version.release.text;
  results.context.devices.push_back({.name = device_name});
  return results;
}

}  // namespace
}  // namespace nvbench

std::vector<Results> decode_nvbench(const JsonIn& document) {
  const auto file = decoded<nvbench::File>(document);
  if (const nvbench::Version& layout = file.meta.version.layout; layout.major > 1) {
    throw DecodeError(
        fmt::format("layout {} is newer than the layout 1 that this gpubench reads", layout.major),
        ".meta.version.json");
  }
  std::map<std::int64_t, std::string> names;
  for (const nvbench::Device& device : file.devices) {
    names[device.id] = device.name;
  }
  const std::int64_t first_device = names.empty() ? 0 : names.begin()->first;
  std::map<std::int64_t, Results> by_device;
  for (const nvbench::Benchmark& benchmark : file.benchmarks) {
    for (const nvbench::State& state : benchmark.states) {
      // A state that needs no GPU goes with the first.
      const std::int64_t device = state.device.value_or(-1) < 0 ? first_device : *state.device;
      if (!by_device.contains(device)) {
        by_device[device] = empty_results(file, names[device]);
      }
      by_device[device].cases.push_back(case_of(file, benchmark, state));
    }
  }
  std::vector<Results> files;
  for (auto& [device, results] : by_device) {
    number_duplicates(results.cases);
    files.push_back(std::move(results));
  }
  if (files.empty()) {
    files.push_back(empty_results(file, names[first_device]));
  }
  return files;
}

}  // namespace gpubench
