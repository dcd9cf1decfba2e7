#include "src/report/benchmark_list.hpp"

#include <map>

#include <gpubench/detail/text.hpp>

#include "src/io/codec.hpp"

namespace gpubench {
namespace {

std::string values_text(const Values& values) {
  constexpr std::size_t max_shown = 12;
  std::vector<std::string> words;
  std::ranges::transform(values, std::back_inserter(words), &Value::spelled);
  if (words.size() > max_shown) {
    words = {words[0], words[1], "...", words.back()};
  }
  return fmt::to_string(fmt::join(words, ","));
}

std::string benchmark_text(const BenchmarkInfo& benchmark) {
  const auto line = [](const std::string& label, const std::string& text) {
    return fmt::format("  {:<16} {}\n", printable(label), printable(text));
  };
  std::string text = printable(benchmark.suite + "/" + benchmark.name +
                               (benchmark.summary.empty() ? "" : ": " + benchmark.summary)) +
                     "\n";
  for (const Axis& axis : benchmark.axes) {
    text += line(axis.name, fmt::format("{}  ({})", values_text(axis.defaults), domain_text(axis)));
  }
  for (const SweepInfo& sweep : benchmark.sweeps) {
    std::vector<std::string> parts;
    parts.reserve(sweep.axes.size());
    for (const auto& [axis, values] : sweep.axes) {
      parts.push_back(axis + "=" + values_text(values));
    }
    text += line("--sweep " + sweep.name, fmt::to_string(fmt::join(parts, " ")));
  }
  if (benchmark.on_request) {
    text += line("default run", "none; name the benchmark or a sweep");
  } else if (!benchmark.default_run.empty()) {
    text += line("default run", fmt::format("--sweep {}", fmt::join(benchmark.default_run, ",")));
  }
  if (!benchmark.operands.empty()) {
    text += line("added variants", "are given " + benchmark.operands);
  }
  for (const std::string& reason : benchmark.unavailable) {
    text += line("not here", reason);
  }
  return text;
}

JsonOut benchmark_json(const BenchmarkInfo& benchmark) {
  JsonOut axes = JsonOut::array();
  for (const Axis& axis : benchmark.axes) {
    axes.push_back(
        {{"name", axis.name}, {"defaults", encode(axis.defaults)}, {"takes", domain_text(axis)}});
  }
  JsonOut sweeps = JsonOut::array();
  for (const SweepInfo& sweep : benchmark.sweeps) {
    JsonOut swept = JsonOut::object();
    for (const auto& [axis, values] : sweep.axes) {
      swept[axis] = encode(values);
    }
    sweeps.push_back({{"name", sweep.name}, {"axes", swept}});
  }
  return {{"name", benchmark.name},
          {"summary", benchmark.summary},
          {"revision", benchmark.revision},
          {"axes", axes},
          {"sweeps", sweeps},
          {"default_run", benchmark.default_run},
          {"on_request", benchmark.on_request},
          {"unavailable", benchmark.unavailable}};
}

}  // namespace

std::string benchmark_list_text(const std::vector<BenchmarkInfo>& benchmarks) {
  std::string text;
  for (const BenchmarkInfo& benchmark : benchmarks) {
    text += (text.empty() ? "" : "\n") + benchmark_text(benchmark);
  }
  return text;
}

std::string benchmark_list_json(const std::vector<BenchmarkInfo>& benchmarks) {
  std::map<std::string, JsonOut> by_suite;
  for (const BenchmarkInfo& benchmark : benchmarks) {
    by_suite[benchmark.suite].push_back(benchmark_json(benchmark));
  }
  JsonOut suites = JsonOut::array();
  for (const auto& [suite, described] : by_suite) {
    suites.push_back({{"name", suite}, {"benchmarks", described}});
  }
  return json_text({{"suites", suites}}, 2) + "\n";
}

}  // namespace gpubench
