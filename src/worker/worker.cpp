#include "src/worker/worker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/error.hpp>

#include "src/worker/case/run_case.hpp"
#include "src/worker/catalog/plan.hpp"
#include "src/worker/catalog/script.hpp"
#include "src/worker/catalog/search_plan.hpp"
#include "src/worker/device/inventory.hpp"
#include "src/worker/device/sanitizers.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

Reply chosen_devices(const Request& request) {
  DeviceChoice choice = choose_devices(request.device);
  choice.devices.front().power_limit_w = sensors_of(choice.devices.front())->power_limit_w();
  Reply reply{
      .context = {.commit = built_commit(),
                  .commit_date = built_commit_date(),
                  .build = code_digest(),
                  .devices = choice.devices},
  };
  if (!hosts_script()) {
    reply.notes = build_warnings(choice.devices.front().architecture);
  }
  if (!choice.note.empty()) {
    reply.notes.push_back(choice.note);
  }
  return reply;
}

const Definition& definition_of(const CaseSpec& spec) {
  static const Catalog catalog = registered_benchmarks();
  for (const Definition* benchmark : catalog) {
    if (benchmark->suite == spec.suite && benchmark->name == spec.benchmark) {
      return *benchmark;
    }
  }
  throw UsageError(fmt::format("this build has no {}/{}", spec.suite, spec.benchmark));
}

Reply checked_selection(const Request& request) {
  const Choices chosen = choose(registered_benchmarks(), request.selection);
  return {.uses_gpu = std::ranges::any_of(
              chosen.choices, [](const Choice& choice) { return !choice.benchmark->uses_no_gpu; })};
}

Reply unknown_cases(const Request& request) {
  const Catalog catalog = registered_benchmarks();
  Reply reply;
  for (const std::string& id : request.ids) {
    try {
      choose_case(catalog, id);
    } catch (const UsageError&) {
      reply.ids.push_back(id);
    }
  }
  return reply;
}

CaseSpec placed_spec(const PlannedCase& planned, const Request& request, const Machine& machine) {
  const Definition& benchmark = *planned.benchmark;
  CaseSpec spec = spec_of(planned);
  spec.backend = benchmark.uses_no_gpu ? "host" : request.devices.front().backend;
  // No launcher is started for a case that will be skipped.
  const int processes = benchmark.processes ? benchmark.processes(spec.params) : 0;
  if (processes > 0 && !benchmark.unmet_need(spec.params, machine)) {
    spec.processes = processes;
  }
  return spec;
}

Reply planned_search(const Request& request) {
  SearchPlan plan = make_search_plan(registered_benchmarks(), request.selection, request.search,
                                     machine_of(request.devices));
  return {.context = {.plan = plan.digest, .settings = recorded(request.settings)},
          .notes = std::move(plan.notes),
          .spaces = std::move(plan.spaces)};
}

Reply planned_point(const Request& request) {
  const CaseSpec& wanted = request.spec.value();
  const IdFilter filter(request.selection.filters, request.selection.excludes);
  Reply reply;
  if (const auto planned = case_at(definition_of(wanted), wanted.params, filter)) {
    reply.cases.push_back({placed_spec(*planned, request, machine_of(request.devices))});
  }
  return reply;
}

}  // namespace

WorkerContext& Worker::context_for(const Request& request, const ProgressListener& listener) {
  if (context_) {
    return *context_;
  }
  listener({.phase = Phase::calibrating});
  const bool is_root = group_ == nullptr || group_->is_root();
  // Other ranks may be on other machines, whose GPUs are not those of the request.
  std::vector<DeviceRecord> devices =
      is_root ? request.devices : choose_devices(request.device).devices;
  if (!is_root) {
    std::ranges::rotate(devices, devices.begin() + group_->local_rank() % std::ssize(devices));
  }
  auto context = std::make_unique<WorkerContext>(std::move(devices), request.settings,
                                                 static_cast<int>(request.own_processes));
  const Settings& settings = context->settings;
  if (settings.mode == Mode::measure && is_root) {
    context->calibrate();
  }
  if (settings.energy && !context->device->sensors().energy_j()) {
    throw MachineError("--energy needs a GPU whose energy counter NVML or AMD SMI can read");
  }
  context_ = std::move(context);
  return *context_;
}

Reply Worker::planned(const Request& request) const {
  Machine machine = machine_of(request.devices);
  machine.processes = group_ == nullptr ? 1 : group_->size();
  const Plan plan = make_plan(registered_benchmarks(), request.selection, machine);
  Reply reply{
      .context = {.plan = plan.digest, .shard = plan.shard, .settings = recorded(request.settings)},
      .notes = plan.notes};
  for (const PlannedCase& planned_case : plan.cases) {
    reply.cases.push_back({placed_spec(planned_case, request, machine)});
  }
  return reply;
}

CaseResult Worker::run_here(const Request& request, Placement placement,
                            const ProgressListener& listener) {
  const CaseSpec& spec = request.spec.value();
  WorkerContext& context = context_for(request, listener);
  for (const DeviceRecord& device : context.devices) {
    if (device.index && (placement.gpus.empty() || !spec.processes)) {
      placement.gpus.push_back(static_cast<int>(*device.index));
    }
  }
  placement.ranks->barrier();
  context.placement = std::move(placement);
  context.settings.explain = request.settings.explain;
  // A body need not work on other values, and the tool would report what it does with them.
  context.varies_inputs = request.varies_inputs && !runs_under_compute_sanitizer();
  context.race_cutoff_us = request.race_cutoff_us;
  listener({.phase = Phase::setting_up});
  CaseResult result = run_case(context, definition_of(spec), spec, listener);
  context.device->end_case();
  return result;
}

CaseResult Worker::run_in_group(const Request& request, const ProgressListener& listener) {
  return group_->run(request.spec.value(), [&](const Placement& placement) {
    return run_here(request, placement, listener);
  });
}

CaseResult Worker::run_as_root(const Request& request, const ProgressListener& listener) {
  const CaseSpec& spec = request.spec.value();
  if (group_ == nullptr && spec.processes == 1) {
    group_ = &group_of_one_.emplace();
  }
  if (const int size = group_ == nullptr ? 1 : group_->size();
      group_ == nullptr || spec.processes > size) {
    return with_status(
        spec, Status::skipped, "too_few_processes",
        fmt::format("it needs {0} processes, and this run has {1}; start it under 'mpirun "
                    "-n {0}', or by itself and without --in-process and --profile",
                    *spec.processes, size));
  }
  group_->broadcast(request);
  context_->gate.set_own_processes(static_cast<int>(request.own_processes) *
                                   group_->ranks_on_first_gpu());
  return run_in_group(request, listener);
}

Reply Worker::run(const Request& request, const ProgressListener& listener) {
  const WorkerContext& context = context_for(request, listener);
  try {
    context.device->wait();
  } catch (const DeviceError&) {
    throw MachineError(
        "after a GPU fault this process cannot use the GPU again; without --in-process, --profile "
        "and an outside launcher, the other cases would go on in a fresh one");
  }
  CaseResult result = request.spec.value().processes ? run_as_root(request, listener)
                                                     : run_here(request, {}, listener);
  result.samples_us = thinned(result.samples_us, request.kept_samples);
  return {.context = {.devices = context.devices}, .cases = {std::move(result)}};
}

std::optional<CaseResult> Worker::follow_root() {
  while (const std::optional<Request> request = group_->next_request()) {
    CaseResult result = run_in_group(*request, [](const Progress&) {});
    if (group_->is_abandoned()) {
      return result;
    }
  }
  return std::nullopt;
}

Reply Worker::answer(const Request& request, const ProgressListener& listener) {
  try {
    load_hosted_script(listener);
    Reply reply;
    switch (request.kind) {
      case RequestKind::check_selection:
        reply = checked_selection(request);
        break;
      case RequestKind::find_cases:
        reply = unknown_cases(request);
        break;
      case RequestKind::catalogue:
        reply.ids = catalogue_ids(registered_benchmarks(), machine_of(request.devices));
        break;
      case RequestKind::choose_devices:
        reply = chosen_devices(request);
        break;
      case RequestKind::plan:
        reply = planned(request);
        break;
      case RequestKind::plan_search:
        reply = planned_search(request);
        break;
      case RequestKind::plan_point:
        reply = planned_point(request);
        break;
      case RequestKind::run:
        reply = run(request, listener);
        break;
    }
    reply.context.versions = known_versions();
    return reply;
  } catch (const UsageError& error) {
    return {.usage_error = error.what()};
  } catch (const std::exception& error) {
    return {.machine_error = error.what()};
  }
}

}  // namespace gpubench
