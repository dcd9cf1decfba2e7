#include "src/run/worker.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

#include <gpubench/error.hpp>

#include "src/device/inventory.hpp"
#include "src/device/versions.hpp"
#include "src/measure/statistics.hpp"
#include "src/os/child_process.hpp"
#include "src/os/diverted_output.hpp"
#include "src/plan/plan.hpp"
#include "src/run/run_case.hpp"

namespace gpubench {
namespace {

Reply chosen_devices(const Request& request) {
  const DeviceChoice choice = choose_devices(request.device);
  Reply reply{
      .context = {.commit = built_commit(), .build = build_digest(), .devices = choice.devices}};
  if (!choice.note.empty()) {
    reply.notes.push_back(choice.note);
  }
  return reply;
}

Reply planned(const Request& request) {
  const Plan plan =
      make_plan(registered_benchmarks(), request.selection, machine_of(request.devices));
  Reply reply{.context = {.plan = plan.digest, .shard = plan.shard}, .notes = plan.notes};
  for (const PlannedCase& planned_case : plan.cases) {
    reply.cases.push_back(blank_result(planned_case));
    reply.cases.back().backend =
        planned_case.benchmark->uses_no_gpu ? "host" : request.devices.front().backend;
  }
  return reply;
}

const Definition& definition_of(const CaseResult& blank) {
  static const Catalog catalog = registered_benchmarks();
  for (const Definition* benchmark : catalog) {
    if (benchmark->suite == blank.suite && benchmark->name == blank.benchmark) {
      return *benchmark;
    }
  }
  throw UsageError(fmt::format("this build has no {}/{}", blank.suite, blank.benchmark));
}

}  // namespace

Station& Worker::station_for(const Request& request, const ProgressListener& listener) {
  if (station_) {
    return *station_;
  }
  const Settings& settings = request.settings;
  listener({.phase = "measuring the device"});
  devices_ = request.devices;
  device_ = open_device(devices_.front(), settings.eviction_bytes);
  if (settings.mode == Mode::measure) {
    const bool by_records = settings.timer == TimerChoice::kernel;
    device_->calibrate(devices_.front(),
                       by_records ? TimerKind::kernel : TimerKind::blocked_events);
  }
  if (settings.energy && !device_->sensors().energy_j()) {
    throw MachineError("--energy needs a GPU whose energy counter NVML can read");
  }
  ThermalGate gate(
      settings.thermal, device_->sensors(), system_clock(), [this] { device_->heat(); },
      static_cast<int>(request.own_processes));
  return station_.emplace(Station{*device_, devices_.front(), machine_of(devices_), settings,
                                  std::move(gate), system_clock()});
}

Reply Worker::run(const Request& request, const ProgressListener& listener) {
  const CaseResult& blank = request.blank.value();
  Station& station = station_for(request, listener);
  try {
    station.device.wait();
  } catch (const DeviceError&) {
    throw MachineError(
        "a fault has spoiled this process for the GPU; without --in-process and "
        "--profile, the other cases would go on in a fresh one");
  }
  listener({.phase = first_phase});
  CaseResult result = run_case(station, definition_of(blank), blank, listener);
  result.samples_us = thinned(result.samples_us, request.kept_samples);
  return {.context = {.devices = devices_}, .cases = {std::move(result)}};
}

Reply Worker::answer(const Request& request, const ProgressListener& listener) {
  try {
    Reply reply;
    switch (request.verb) {
      case Verb::choose_devices:
        reply = chosen_devices(request);
        break;
      case Verb::plan:
        reply = planned(request);
        break;
      case Verb::run:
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

void serve_as_worker() {
  die_with_parent();
  const DivertedOutput diverted;
  const auto send = [&](const Reply& reply) {
    std::fflush(stdout);
    if (!diverted.original().write(line_of(reply))) {
      _exit(static_cast<int>(ExitCode::machine));
    }
  };
  LineReader requests{Descriptor(STDIN_FILENO)};
  Worker worker;
  while (!requests.ended()) {
    const auto line = requests.next(60);
    if (const auto request = line ? parse_request(*line) : std::nullopt) {
      send(
          worker.answer(*request, [&](const Progress& progress) { send({.progress = progress}); }));
    }
  }
  // Exit handlers let profilers write their data. The device is left for the driver to close.
  std::exit(0);
}

}  // namespace gpubench
