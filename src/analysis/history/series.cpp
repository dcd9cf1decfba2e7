#include "src/analysis/history/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/analysis/case_keys.hpp"
#include "src/analysis/change.hpp"
#include "src/analysis/file_selection.hpp"
#include "src/analysis/pattern_use.hpp"

namespace gpubench {
namespace {

// The settings across which compare refuses to compare.
std::string method_of_file(const Context& context) {
  const bool is_on_host = !context.devices.empty() && context.devices.front().backend == "host";
  std::string method = is_on_host ? "" : power_of(context);
  for (const auto& [name, value] : context.settings) {
    if (name.starts_with(custom_setting_prefix)) {
      method += fmt::format("\n{}={}", name, value.spelled());
    }
  }
  return method;
}

std::string method_of_case(const CaseResult& result) {
  const std::string usual_timer = result.backend == "host" ? "host" : "events";
  return fmt::format(
      "{} {} {} {} ", result.revision, result.backend, result.median_is_mean,
      result.method && !result.method->timer.empty() ? result.method->timer : usual_timer);
}

}  // namespace

std::size_t SeriesCollector::model_number(const Results& file) {
  const auto known = std::ranges::find_if(first_file_of_model_, [&](std::size_t first) {
    const Results& other = set_.files[first].head;
    return other.tool == file.tool && same_name(model_of(other.context), model_of(file.context)) &&
           is_same_model(other.context, file.context);
  });
  if (known != first_file_of_model_.end()) {
    return known - first_file_of_model_.begin();
  }
  first_file_of_model_.push_back(set_.files.size() - 1);
  return first_file_of_model_.size() - 1;
}

std::size_t SeriesCollector::version_number(const CaseResult& result, std::size_t model,
                                            std::string method) {
  const auto [number, is_new] = version_numbers_.try_emplace(
      fmt::format("{} {}\n{}", model, method, result.id), versions_.size());
  if (is_new) {
    CaseResult& example = set_.examples.emplace_back(result);
    example.samples_us = std::vector<double>();
    versions_.push_back({&example, model, std::move(method)});
  }
  // Later files may put the case into more sweeps.
  std::vector<std::string>& sweeps = versions_[number->second].example->sweeps;
  for (const std::string& sweep : result.sweeps) {
    if (std::ranges::find(sweeps, sweep) == sweeps.end()) {
      sweeps.push_back(sweep);
    }
  }
  return number->second;
}

std::uint32_t SeriesCollector::resources_number(const CaseResult& result) {
  KernelResources resources;
  const auto append = [](std::string& list, const std::optional<std::int64_t>& figure) {
    if (figure) {
      list += fmt::format("{}{}", list.empty() ? "" : ", ", *figure);
    }
  };
  for (const KernelRecord& kernel : result.kernels) {
    append(resources.registers, kernel.registers);
    append(resources.shared_bytes, kernel.shared_bytes);
  }
  const auto [number, is_new] = resources_numbers_.try_emplace(resources, set_.resources.size());
  if (is_new) {
    set_.resources.push_back(resources);
  }
  return number->second;
}

void SeriesCollector::add_case(const CaseResult& result, std::size_t model,
                               const std::string& method) {
  HistoryFile& file = set_.files.back();
  file.failed += result.has_failed() ? 1 : 0;
  const std::size_t number = version_number(result, model, method_of_case(result) + method);
  Runs runs = runs_of(result);
  const bool was_timed = !runs.empty();
  std::erase_if(runs, [](const Run& run) { return run.disturbed; });
  if (runs.empty()) {
    file.disturbed += was_timed ? 1 : 0;
    return;
  }
  file.timed.push_back(static_cast<std::uint32_t>(number));
  const std::uint32_t resources = resources_number(result);
  const auto observe = [&](const std::string& name, const Metric& metric, double min_noise) {
    Version& version = versions_[number];
    const auto [index, is_new] =
        version.series_by_metric.try_emplace({name, metric.unit}, set_.series.size());
    if (is_new) {
      set_.series.push_back(
          {result.id, version.example, name, metric.unit, metric.better, model, 0, number});
    }
    set_.series[index->second].observations.push_back(
        {static_cast<std::uint32_t>(set_.files.size() - 1), resources, metric.value, min_noise});
  };
  std::vector<double> medians;
  std::ranges::transform(runs, std::back_inserter(medians), &Run::median_us);
  const ProcessNoise noise = process_noise(result);
  if (const double time_us = median_of(medians); time_us > 0) {
    observe(std::string(time_metric), {time_us, "µs", "lower"},
            std::hypot(runs.front().error_us.value_or(0), noise.deviation_us(time_us)) / time_us);
  }
  for (const auto& [name, counter] : result.counters) {
    if (std::isfinite(counter.value)) {
      observe(name, counter, event_noise.relative);
    }
  }
}

void SeriesCollector::add_ceilings(const Context& context, std::size_t model) {
  if (context.devices.empty()) {
    return;
  }
  for (const auto& [name, rate] : context.devices.front().ceilings) {
    if (rate > 0) {
      const auto [index, is_new] = ceiling_series_.try_emplace({model, name}, set_.series.size());
      if (is_new) {
        set_.series.push_back(
            {.id = name, .metric = "ceiling", .better = "higher", .model = model});
      }
      set_.series[index->second].observations.push_back(
          {static_cast<std::uint32_t>(set_.files.size() - 1), 0, rate, event_noise.relative});
    }
  }
}

void SeriesCollector::add(Results file) {
  if (file.dry_run) {
    return;
  }
  const std::vector<CaseResult> cases = std::exchange(file.cases, {});
  const Results& head = set_.files.emplace_back(HistoryFile{std::move(file)}).head;
  const std::size_t model = model_number(head);
  const std::string method = method_of_file(head.context);
  for (const CaseResult& result : cases) {
    add_case(result, model, method);
  }
  add_ceilings(head.context, model);
  std::ranges::sort(set_.files.back().timed);
}

SeriesSet SeriesCollector::finish(const Selection& selection, const CompareOptions& options) && {
  const Results all_cases{.cases = {set_.examples.begin(), set_.examples.end()}};
  require_matches_in_files({&all_cases}, selection, options);
  const CaseFilter is_selected = case_filter({&all_cases}, selection);
  CaseKeys keys;
  keys.learn({&all_cases});

  // Only now is it known which ids mean one case, as when a later file has one more axis.
  std::unordered_map<std::string, std::size_t> numbers;
  const auto number_of = [&](const std::string& key) {
    return numbers.try_emplace(key, numbers.size()).first->second;
  };
  std::map<std::tuple<std::size_t, std::string, std::string>, std::vector<Series>> parts;
  std::vector<Series> ceilings;
  for (Series& series : std::exchange(set_.series, {})) {
    if (series.example == nullptr) {
      ceilings.push_back(std::move(series));
      continue;
    }
    const std::string key = fmt::format("{} {}", series.model, keys.key_of(*series.example));
    series.case_number = number_of(key);
    series.version_number = number_of(key + "\n" + versions_[series.version_number].method);
    parts[{series.version_number, series.is_time() ? "" : series.metric, series.unit}].push_back(
        std::move(series));
  }
  for (auto& [key, alike] : parts) {
    if (std::ranges::any_of(alike,
                            [&](const Series& part) { return is_selected(*part.example); })) {
      // The id with the most axes is the newest.
      std::ranges::sort(alike, std::greater{}, [](const Series& part) { return part.id.size(); });
      Series& whole = set_.series.emplace_back(std::move(alike.front()));
      for (const Series& part : std::span(alike).subspan(1)) {
        std::ranges::copy(part.observations, std::back_inserter(whole.observations));
      }
    }
  }
  if (set_.series.empty()) {
    throw UsageError(selection.arguments().empty()
                         ? "the files hold no case that was timed undisturbed"
                         : "the selection matches no timed case in the files");
  }
  std::ranges::move(ceilings, std::back_inserter(set_.series));

  Files first_files;
  for (const std::size_t first : first_file_of_model_) {
    first_files.push_back(&set_.files[first].head);
  }
  for (const Results* file : first_files) {
    const std::string name = model_among(file->context, first_files);
    set_.models.push_back(name.empty() ? file->tool : name);
  }
  return std::move(set_);
}

}  // namespace gpubench
