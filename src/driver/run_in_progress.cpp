#include "src/driver/run_in_progress.hpp"

#include <cmath>

#include "src/driver/earlier_results.hpp"

namespace gpubench {

RunInProgress::RunInProgress(WorkerClient& worker, Recorder& recorder, std::vector<CaseSpec> specs)
    : worker_(worker),
      recorder_(recorder),
      specs_(std::move(specs)),
      results_{.context = worker.context(), .source = "this run"} {}

void RunInProgress::resume(Results earlier) {
  Context& context = worker_.context();
  require_resumable(earlier, context);
  // On the same card, the ceilings that the finished cases were held against stay.
  if (!earlier.context.devices.empty() &&
      earlier.context.devices.front().uuid == context.devices.front().uuid) {
    earlier.context.devices.front().index = context.devices.front().index;
    context.devices.front() = earlier.context.devices.front();
  }
  context.versions.merge(earlier.context.versions);
  context.labels.merge(earlier.context.labels);
  context.date = earlier.context.date;
  results_.context = context;
  results_.cases = std::move(earlier.cases);
  std::erase_if(results_.cases,
                [](const CaseResult& result) { return result.reason_code == killed_code; });
  double earlier_us = 0;
  for (std::size_t i = 0; i < results_.cases.size(); ++i) {
    positions_[results_.cases[i].id] = i;
    earlier_us = std::max(earlier_us, results_.cases[i].finished_after_us.value_or(0));
  }
  began_s_ -= earlier_us / 1e6;
}

const CaseResult* RunInProgress::finished(const std::string& id) const {
  const auto position = positions_.find(id);
  return position == positions_.end() ? nullptr : &results_.cases[position->second];
}

CaseResult RunInProgress::attempt(const CaseSpec& spec, const ProgressLine& line,
                                  std::optional<double> race_cutoff_us) {
  const auto watch = [&](const std::optional<Progress>& progress) {
    if (progress) {
      line.show(spec.id, *progress);
    }
    recorder_.save_if_due(results_);
  };
  CaseResult result = worker_.run(spec, watch, race_cutoff_us);
  result.finished_after_us = std::round((system_clock().now_s() - began_s_) * 1e6);
  results_.context = worker_.context();
  return result;
}

void RunInProgress::keep(CaseResult result) {
  const auto [position, is_new] = positions_.try_emplace(result.id, results_.cases.size());
  if (is_new) {
    results_.cases.push_back(std::move(result));
    recorder_.note_last_case(results_);
  } else {
    results_.cases[position->second] = std::move(result);
  }
}

void RunInProgress::close(bool complete) {
  std::vector<CaseResult> ordered;
  for (const CaseSpec& spec : specs_) {
    if (const auto position = positions_.find(spec.id); position != positions_.end()) {
      ordered.push_back(std::move(results_.cases[position->second]));
      position->second = ordered.size() - 1;
    }
  }
  if (!specs_.empty()) {
    results_.cases = std::move(ordered);
  }
  results_.complete = complete;
  recorder_.finish(results_);
}

}  // namespace gpubench
