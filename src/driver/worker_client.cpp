#include "src/driver/worker_client.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/driver/watchdog.hpp"
#include "src/model/axis_values.hpp"
#include "src/model/case_id.hpp"
#include "src/support/clock.hpp"
#include "src/support/interruption.hpp"

namespace gpubench {
namespace {

// These keep the largest plan's file within what the readers accept.
constexpr std::int64_t max_samples_per_case = 10'000;
constexpr std::int64_t max_samples_per_file = 10'000'000;

}  // namespace

Reply WorkerClient::ask(const Request& request, const Watcher& watcher) {
  throw_if_interrupted();
  Watchdog watchdog(options_.case_timeout_s, system_clock().now_s());
  Reply reply;
  try {
    reply = connection_->ask(request, [&](const std::optional<Progress>& progress) {
      throw_if_interrupted();
      watchdog.watch(progress, system_clock().now_s());
      watcher(progress);
    });
  } catch (const WorkerLost& loss) {
    throw_if_interrupted();
    const bool was_launched = request.spec && request.spec->processes;
    throw WorkerLost(
        fmt::format("the {} {} while {}", was_launched ? "ranks' launcher" : "worker process",
                    loss.what(), watchdog.phase()),
        loss.was_killed);
  }
  // Ctrl-C also ends what a body has started. If the case fails by that, --resume must run it
  // again.
  if (std::ranges::count(reply.cases, Status::failed, &CaseResult::status) > 0) {
    throw_if_interrupted();
  }
  if (!reply.usage_error.empty()) {
    throw UsageError(reply.usage_error);
  }
  if (!reply.machine_error.empty()) {
    throw MachineError(reply.machine_error);
  }
  context_.versions.merge(reply.context.versions);
  if (!reply.context.devices.empty()) {
    context_.devices = reply.context.devices;
  }
  return reply;
}

bool WorkerClient::check_selection(const Selection& selection) {
  return ask({.kind = RequestKind::check_selection, .selection = selection}).uses_gpu;
}

PlannedRun WorkerClient::plan(const std::string& device, const Selection& selection,
                              const std::vector<std::string>& search) {
  // Sent with each case: an MPI rank that finds no GPU must fail, and not fall back on its CPU.
  device_ = same_name(trimmed(device), "auto") ? "gpu" : device;
  const Reply chosen = ask({.kind = RequestKind::choose_devices, .device = device});
  Reply planned = ask({.kind = search.empty() ? RequestKind::plan : RequestKind::plan_search,
                       .devices = context_.devices,
                       .selection = selection,
                       .settings = options_.settings,
                       .search = search});
  // A build from before the power policies would ignore the setting.
  if (options_.settings.power != PowerPolicy::burst && planned.context.setting("power").empty()) {
    throw UsageError("that build is too old for --power sustained");
  }
  context_.commit = chosen.context.commit;
  context_.commit_date = chosen.context.commit_date;
  context_.build = chosen.context.build;
  context_.plan = planned.context.plan;
  context_.shard = planned.context.shard;
  context_.selection = selection.arguments();
  context_.settings = recorded(options_.settings);
  const auto cases = static_cast<std::int64_t>(search.empty() ? planned.cases.size() : max_cases);
  kept_samples_ =
      std::min(max_samples_per_case, max_samples_per_file / std::max<std::int64_t>(cases, 1));
  planned.notes.insert(planned.notes.begin(), chosen.notes.begin(), chosen.notes.end());
  return {{planned.cases.begin(), planned.cases.end()},
          std::move(planned.notes),
          std::move(planned.spaces)};
}

std::optional<CaseSpec> WorkerClient::case_at(const CaseSpec& wanted, const Selection& selection) {
  const Reply planned =
      ask({.kind = RequestKind::plan_point,
           .devices = context_.devices,
           .selection = {.filters = selection.filters, .excludes = selection.excludes},
           .spec = CaseResult{wanted}});
  return planned.cases.empty() ? std::nullopt : std::optional<CaseSpec>(planned.cases.front());
}

std::vector<CaseSpec> WorkerClient::cases_of(const Selection& selection) {
  const Reply planned =
      ask({.kind = RequestKind::plan, .devices = context_.devices, .selection = selection});
  return {planned.cases.begin(), planned.cases.end()};
}

std::vector<std::string> WorkerClient::unknown_ids(std::vector<std::string> ids) {
  return ask({.kind = RequestKind::find_cases, .ids = std::move(ids)}).ids;
}

std::vector<std::string> WorkerClient::catalogue_ids() {
  return ask({.kind = RequestKind::catalogue, .devices = context_.devices}).ids;
}

CaseResult WorkerClient::result_of(const Request& request, const Watcher& watcher) {
  const CaseSpec& spec = request.spec.value();
  try {
    return ask(request, watcher).cases.at(0);
  } catch (const WorkerLost& loss) {
    return with_status(spec, Status::failed, loss.was_killed ? killed_code : "crash", loss.what());
  } catch (const CannotLaunch& problem) {
    return with_status(spec, Status::skipped, "no_launcher", problem.what());
  } catch (const TimedOut& timeout) {
    return with_status(spec, Status::failed, "timeout", timeout.what());
  }
}

CaseResult WorkerClient::run(const CaseSpec& spec, const Watcher& watcher,
                             std::optional<double> race_cutoff_us) {
  // Under an outside launcher nothing could end a hang of the ranks, nor start them again.
  const bool can_risk_other_inputs = !(spec.processes && options_.in_process);
  Request request{.kind = RequestKind::run,
                  .device = context_.devices.front().index ? device_ : "host",
                  .settings = options_.settings,
                  .spec = CaseResult{spec},
                  .kept_samples = kept_samples_,
                  .own_processes = options_.own_processes,
                  .varies_inputs = !race_cutoff_us && can_risk_other_inputs,
                  .race_cutoff_us = race_cutoff_us};
  Progress latest;
  const auto attempt = [&] {
    latest = {};
    request.devices = context_.devices;
    return result_of(request, [&](const std::optional<Progress>& progress) {
      latest = progress.value_or(latest);
      watcher(progress);
    });
  };
  CaseResult result = attempt();
  const auto has_failed_while = [&](Phase phase) {
    return result.status == Status::failed && result.reason_code != killed_code &&
           latest.phase == phase && !options_.in_process;
  };
  std::vector<std::string> omissions;
  // A body need not work on inputs other than its own. A compiler would hang on those too.
  const bool compiler_hangs = latest.may_compile && result.reason_code == "timeout";
  if (has_failed_while(Phase::varying_inputs) && !compiler_hangs) {
    omissions.emplace_back(
        "the call fails on other values of its inputs, so it was not tested for a cached result");
    request.varies_inputs = false;
    restart();
    result = attempt();
  }
  // Nor need it work under a profiler.
  if (has_failed_while(Phase::reading_counters)) {
    omissions.push_back(no_counters_warning("the call fails under the profiler: " + result.reason));
    request.settings.explain.reset();
    restart();
    result = attempt();
  }
  if (result.status == Status::ok) {
    result.warnings.insert(result.warnings.end(), omissions.begin(), omissions.end());
    if (options_.settings.explain && result.backend == "cuda" && !result.processes) {
      result.ncu_command = ncu_command(result, context_);
    }
  }
  if (result.status == Status::failed) {
    restart();  // a kernel that went wrong may have written anywhere
    result.reason = reason_with_rerun(result, context_);
  }
  return result;
}

}  // namespace gpubench
