// What a result file holds; docs/results.md describes each key.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <gpubench/value.hpp>

#include "src/model/fields.hpp"
#include "src/model/times.hpp"

namespace gpubench {

enum class Status { ok, skipped, failed };
constexpr auto names_of(Status /*tag*/) {
  return std::array<std::string_view, 3>{"ok", "skipped", "failed"};
}

struct Method {
  std::string timer;  // events, kernel, graph or host
  bool blocked = false;
  std::int64_t eviction_bytes = 0;
  std::string candidate;                   // the winner, where the benchmark offered several bodies
  std::optional<std::int64_t> launches{};  // kernels, copies and memsets in one call

  static void fields(auto& self, auto&& field) {
    field("timer", self.timer);
    field("blocked", self.blocked);
    field("eviction_bytes", self.eviction_bytes);
    field("candidate", self.candidate);
    field("launches", self.launches);
  }
};

struct SamplingRecord {
  std::int64_t warmup_calls = 0;
  std::int64_t samples = 0;
  std::int64_t retaken = 0;  // discarded because the GPU throttled; not counted above
  std::string stopped_by;    // ci, window, entropy, iters, max_time or max_samples
  std::optional<double> noise_percent;
  bool noisy = false;

  static void fields(auto& self, auto&& field) {
    field("warmup_calls", self.warmup_calls);
    field("samples", self.samples);
    field("retaken", self.retaken);
    field("stopped_by", self.stopped_by);
    field("noise_percent", self.noise_percent);
    field("noisy", self.noisy);
  }
};

// The card's state while the samples were taken.
struct Conditions {
  std::optional<double> temperature_c;  // highest
  std::optional<double> clock_mhz;      // lowest
  std::optional<double> power_w;        // highest
  bool power_capped = false;
  bool throttled = false;
  bool gate_missed = false;
  bool other_process = false;

  // A power cap is the kernel's own doing, so it is part of the result.
  bool disturbed() const { return throttled || gate_missed || other_process; }

  static void fields(auto& self, auto&& field) {
    field("temperature_c", self.temperature_c);
    field("clock_mhz", self.clock_mhz);
    field("power_w", self.power_w);
    field("power_capped", self.power_capped);
    field("throttled", self.throttled);
    field("gate_missed", self.gate_missed);
    field("other_process", self.other_process);
  }
};

struct Rates {
  std::optional<double> gb_per_s;
  std::optional<double> tflop_per_s;
  std::optional<double> items_per_s;
  std::string ceiling;  // the one that binds
  std::optional<double> ceiling_percent;

  static void fields(auto& self, auto&& field) {
    field("gb_per_s", self.gb_per_s);
    field("tflop_per_s", self.tflop_per_s);
    field("items_per_s", self.items_per_s);
    field("ceiling", self.ceiling);
    field("ceiling_percent", self.ceiling_percent);
  }
};

// A figure that was measured beside the time: by a collector, or by the body's counter().
struct Metric {
  double value = 0;
  std::string unit;
  std::string better;  // higher, lower, or empty

  static void fields(auto& self, auto&& field) {
    field("value", self.value, Required{});
    field("unit", self.unit);
    field("better", self.better);
  }
};

// One kernel, copy or memset of a call. Launches, times and counters are per call of the body. The
// other facts are those of the kernel's largest launch.
struct KernelRecord {
  std::string name;
  double launches = 0;
  std::optional<double> mean_us;   // from the kernel timer alone
  std::vector<std::int64_t> grid;  // x, y and z
  std::vector<std::int64_t> block;
  std::vector<std::int64_t> cluster;
  std::optional<std::int64_t> registers;     // of a thread
  std::optional<std::int64_t> shared_bytes;  // of a block
  std::optional<std::int64_t> spill_bytes;   // a thread's local memory, arrays included
  std::optional<double> occupancy_percent;   // the most that it can reach
  std::string occupancy_limit;               // registers, shared_memory, block_count or block_size
  std::optional<double> waves;               // its blocks over those that the GPU holds at once

  std::map<std::string, Metric> counters;  // these three are from --explain
  std::string bottleneck;
  std::string explanation;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("launches", self.launches);
    field("mean_us", self.mean_us);
    field("grid", self.grid);
    field("block", self.block);
    field("cluster", self.cluster);
    field("registers", self.registers);
    field("shared_bytes", self.shared_bytes);
    field("spill_bytes", self.spill_bytes);
    field("occupancy_percent", self.occupancy_percent);
    field("occupancy_limit", self.occupancy_limit);
    field("waves", self.waves);
    field("counters", self.counters);
    field("bottleneck", self.bottleneck);
    field("explanation", self.explanation);
  }
};

// One measurement of a case, in a process of its own.
struct Attempt {
  Times time_us;
  bool disturbed = false;
  std::map<std::string, double> counters{};  // those with a direction

  static void fields(auto& self, auto&& field) {
    field("time_us", self.time_us, Required{});
    field("disturbed", self.disturbed);
    field("counters", self.counters);
  }
};

// Cases that differ only along `axis` run back to back, and are shown against `reference`.
struct ComparisonAxis {
  std::string axis;
  Value reference;

  static void fields(auto& self, auto&& field) {
    field("axis", self.axis, Required{});
    field("reference", self.reference, Required{});
  }
};

// One benchmark at one point of its axes: all that is known of a case before it runs.
struct CaseSpec {
  std::string id;
  std::string suite;
  std::string benchmark;
  Point params;
  Point implied_params;  // what a file that lacks one of these axes means
  std::int64_t revision = 1;
  std::vector<std::string> sweeps;
  std::optional<ComparisonAxis> comparison_axis;

  std::string backend;
  std::optional<std::int64_t> processes;  // of MPI

  static void fields(auto& self, auto&& field) {
    field("id", self.id, Required{});
    field("suite", self.suite, Required{});
    field("benchmark", self.benchmark, Required{});
    field("params", self.params, Required{});
    field("implied_params", self.implied_params);
    field("revision", self.revision);
    field("sweeps", self.sweeps);
    field("rivalry", self.comparison_axis);
    field("backend", self.backend);
    field("processes", self.processes);
  }
};

struct CaseResult : CaseSpec {
  Status status = Status::ok;
  std::string reason;
  std::string reason_code;
  bool checked = false;
  std::optional<std::int64_t> checked_calls;
  std::optional<double> max_relative_error;
  std::optional<bool> goal_met;

  std::optional<Times> time_us;
  std::vector<double> samples_us;
  std::vector<Attempt> attempts;  // when measured more than once: all of them, the first included
  std::optional<std::int64_t> traffic_bytes;
  std::optional<std::int64_t> items;
  std::optional<std::int64_t> flops;
  std::optional<Rates> rates;
  std::map<std::string, Metric> counters;
  std::vector<KernelRecord> kernels;
  std::string ncu_command;  // under --explain, on an NVIDIA GPU
  std::optional<Method> method;
  std::optional<SamplingRecord> sampling;
  std::optional<Conditions> conditions;
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::string peer_line;  // as the program that the benchmark replaces would print it
  std::optional<double> finished_after_us;  // since the run began
  std::string commit;  // of a case that `baseline update` took from another commit than the file's
  std::string tool_command;     // reruns a case of another tool's file; not stored
  bool median_is_mean = false;  // that tool recorded no median; not stored
  std::string unknown_keys;     // as JSON, where they are to be written again

  bool has_failed() const { return status == Status::failed || goal_met == false; }
  bool was_disturbed() const { return conditions && conditions->disturbed(); }
  bool was_unblocked() const { return method && method->timer == "events" && !method->blocked; }

  static void fields(auto& self, auto&& field) {
    CaseSpec::fields(self, field);
    field("status", self.status, Required{});
    field("reason", self.reason);
    field("reason_code", self.reason_code);
    field("checked", self.checked);
    field("checked_calls", self.checked_calls);
    field("max_relative_error", self.max_relative_error);
    field("goal_met", self.goal_met);
    field("time_us", self.time_us);
    field("attempts", self.attempts);
    field("traffic_bytes", self.traffic_bytes);
    field("items", self.items);
    field("flops", self.flops);
    field("rates", self.rates);
    field("counters", self.counters);
    field("kernels", self.kernels);
    field("ncu_command", self.ncu_command);
    field("method", self.method);
    field("sampling", self.sampling);
    field("conditions", self.conditions);
    field("notes", self.notes);
    field("warnings", self.warnings);
    field("peer_line", self.peer_line);
    field("finished_after_us", self.finished_after_us);
    field("commit", self.commit);
    field("samples_us", self.samples_us);
  }
};

// The result of a case that was skipped or has failed.
inline CaseResult with_status(const CaseSpec& spec, Status status, std::string reason_code,
                              std::string reason) {
  CaseResult result{spec};
  result.status = status;
  result.reason_code = std::move(reason_code);
  result.reason = reason.empty() ? "no reason was given" : std::move(reason);
  return result;
}

inline std::string no_counters_warning(const std::string& reason) {
  return "--explain has no hardware counters: " + reason;
}

// Measured peak rates by name: copy_gb_per_s, read_gb_per_s, write_gb_per_s, f32_tflop_per_s...
using Ceilings = std::map<std::string, double>;

struct DeviceRecord {
  std::string backend;
  std::string name;
  std::string uuid;
  std::string architecture;
  std::optional<std::int64_t> index;
  std::int64_t multiprocessors = 0;  // CPU threads on the host
  std::int64_t memory_bytes = 0;
  std::int64_t cache_bytes = 0;  // last level
  std::optional<double> power_limit_w;
  std::optional<double> timer_floor_us;
  std::optional<double> timer_step_us;
  Ceilings ceilings;

  static void fields(auto& self, auto&& field) {
    field("backend", self.backend);
    field("name", self.name);
    field("uuid", self.uuid);
    field("architecture", self.architecture);
    field("index", self.index);
    field("multiprocessors", self.multiprocessors);
    field("memory_bytes", self.memory_bytes);
    field("cache_bytes", self.cache_bytes);
    field("power_limit_w", self.power_limit_w);
    field("timer_floor_us", self.timer_floor_us);
    field("timer_step_us", self.timer_step_us);
    field("ceilings", self.ceilings);
  }
};

struct Shard {
  std::int64_t index = 1;  // from 1
  std::int64_t count = 1;

  static void fields(auto& self, auto&& field) {
    field("index", self.index, Required{});
    field("count", self.count, Required{});
  }
};

// Marks a setting of another tool's benchmark, which may change its work.
inline constexpr std::string_view custom_setting_prefix = "custom setting ";

struct Context {
  std::string commit;                           // of gpubench
  std::string commit_date;                      // of measured_commit()
  std::string build;                            // a digest of the executable, or of the script
  std::string script;                           // as it was named, for benchmarks in Python
  std::map<std::string, std::string> versions;  // gpubench, compiler, driver, runtime, libraries
  std::vector<std::string> command;
  std::vector<std::string> selection;
  std::string plan;  // a digest of the planned ids, before sharding
  std::optional<Shard> shard;
  std::string date;
  std::string host;
  std::map<std::string, Value> settings;
  std::map<std::string, std::string> labels;
  std::vector<DeviceRecord> devices;  // the first is the one that single-device cases ran on

  // Empty if there is none.
  std::string setting(const std::string& name) const {
    return settings.contains(name) ? settings.at(name).spelled() : "";
  }

  // Tells one build from another; empty if the file does not say.
  std::string build_name() const {
    return commit + build +
           (versions.contains("project_commit") ? versions.at("project_commit") : "");
  }

  // Of the project whose kernels were timed, without "-dirty". Empty if that is not in git.
  std::string measured_commit() const {
    const auto of_project = versions.find("project_commit");
    if (of_project != versions.end()) {
      return of_project->second.substr(0, of_project->second.find('-'));
    }
    return versions.contains("project_build_type") ? "" : commit.substr(0, commit.find('-'));
  }

  static void fields(auto& self, auto&& field) {
    field("commit", self.commit);
    field("commit_date", self.commit_date);
    field("build", self.build);
    field("script", self.script);
    field("versions", self.versions);
    field("command", self.command);
    field("selection", self.selection);
    field("plan", self.plan);
    field("shard", self.shard);
    field("date", self.date);
    field("host", self.host);
    field("settings", self.settings);
    field("labels", self.labels);
    field("devices", self.devices);
  }
};

struct Results {
  bool complete = false;
  bool dry_run = false;
  Context context;
  std::vector<CaseResult> cases;
  std::string source;             // the file it was read from; not stored
  std::string tool = "gpubench";  // or the other tool that wrote that file; not stored
  std::string unknown_keys{};     // as JSON, where they are to be written again

  static void fields(auto& self, auto&& field) {
    field("complete", self.complete, Required{});
    field("dry_run", self.dry_run);
    field("context", self.context);
    field("results", self.cases, Required{});
  }
};

}  // namespace gpubench
