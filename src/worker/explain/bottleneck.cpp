#include "src/worker/explain/bottleneck.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include <gpubench/detail/units.hpp>

#include "src/worker/explain/figures.hpp"

namespace gpubench {
namespace {

constexpr double saturated_percent = 75;

// NaN if it is absent, so that no rule holds on it.
double figure_in(const Figures& figures, const std::string& name) {
  const auto found = figures.find(name);
  return found == figures.end() ? NAN : found->second.value;
}

struct KernelEvidence {
  const KernelRecord& kernel;
  double call_read;      // from DRAM, by all of the call's kernels
  double declared_read;  // 0 if the body declares none

  double operator[](const std::string& name) const { return figure_in(kernel.counters, name); }

  double busiest_percent() const {
    return std::fmax((*this)["dram_busy"],
                     std::fmax((*this)["tensor_busy"], (*this)["issue_busy"]));
  }

  // Then a small grid, or some conflicts, cost nothing: the unit could go no faster without them.
  bool saturates_a_unit() const { return busiest_percent() >= saturated_percent; }

  // Code and constants are read from DRAM too, so a small excess means nothing.
  bool call_reads_too_much() const {
    constexpr double slack_bytes = 1 << 20;
    return declared_read > 0 && call_read > 1.3 * declared_read &&
           call_read > declared_read + slack_bytes;
  }
};

// Each rule gives its sentence, or an empty one if it does not hold.

std::string under_one_wave(const KernelEvidence& of) {
  const double waves = of.kernel.waves.value_or(NAN);
  if (waves < 0.9 && !of.saturates_a_unit()) {
    return fmt::format(
        "The grid is under one wave: it has {:.3g}% of the blocks that the GPU can run at once, so "
        "split the work into more blocks.",
        100 * waves);
  }
  return "";
}

std::string spills(const KernelEvidence& of) {
  const double local = of["local_loaded"];
  if (local > 0.1 * std::fmax(of["global_loaded"], of["dram_read"])) {
    return fmt::format(
        "It spills to local memory, and loads {} back from there: keep fewer values live, allow "
        "more registers, or index arrays only by constants.",
        bytes_text(local));
  }
  return "";
}

std::string bank_conflicts(const KernelEvidence& of) {
  if (of["bank_conflicts"] > 20 && of["conflict_cycles"] > 10 && !of.saturates_a_unit()) {
    return fmt::format(
        "Bank conflicts take {:.0f}% of its cycles in shared memory: pad or swizzle the array.",
        of["bank_conflicts"]);
  }
  return "";
}

// A warp's load of 16 bytes a thread touches 16 sectors, or 17 if it is not aligned.
std::string strided_loads(const KernelEvidence& of) {
  const bool are_side_loads = of["global_loaded"] < of["dram_read"] / 8;  // as beside TMA
  const bool waste_dram =
      of["dram_busy"] >= saturated_percent && (of.declared_read == 0 || of.call_reads_too_much());
  if (of["sectors_per_load"] > 20 && !are_side_loads && (waste_dram || !of.saturates_a_unit())) {
    return fmt::format(
        "Its loads are strided or scattered, at {:.0f} sectors for each load of a warp: have "
        "neighbouring threads load neighbouring addresses.",
        of["sectors_per_load"]);
  }
  return "";
}

std::string rereading(const KernelEvidence& of) {
  const bool is_compute_bound = std::fmax(of["tensor_busy"], of["issue_busy"]) >= saturated_percent;
  if (of.call_reads_too_much() && of["dram_read"] > 0.2 * of.call_read && !is_compute_bound) {
    return fmt::format(
        "The call rereads its data: DRAM supplies {:.1f} times the declared bytes, {:.0f}% of them "
        "to this kernel, so fuse passes, or work in tiles that stay on the chip.",
        of.call_read / of.declared_read, 100 * of["dram_read"] / of.call_read);
  }
  return "";
}

std::string bound_by(const KernelEvidence& of, const char* figure, const char* unit,
                     const char* remedy) {
  if (of.saturates_a_unit() && of[figure] == of.busiest_percent()) {
    return fmt::format("It is bound by {}, at {:.0f}% of the peak: {}.", unit, of[figure], remedy);
  }
  return "";
}

std::string dram_bound(const KernelEvidence& of) {
  return bound_by(of, "dram_busy", "DRAM bandwidth", "to gain much, move fewer bytes");
}

std::string tensor_bound(const KernelEvidence& of) {
  return bound_by(of, "tensor_busy", "the tensor cores",
                  "to gain much, use fewer flops or a narrower type");
}

std::string issue_bound(const KernelEvidence& of) {
  return bound_by(of, "issue_busy", "instruction issue", "to gain much, run fewer instructions");
}

std::string main_stall_clause(const Figures& figures) {
  static const std::map<std::string, std::string> awaited{
      {"stall_long_scoreboard", "loads from global or local memory"},
      {"stall_short_scoreboard", "shared memory or special functions"},
      {"stall_barrier", "each other at barriers"},
      {"stall_math_pipe_throttle", "a busy arithmetic pipe"},
      {"stall_mio_throttle", "room in the queue of shared-memory instructions"},
      {"stall_lg_throttle", "room in the queue of global-memory instructions"},
      {"stall_wait", "the result of their previous instruction"},
      {"stall_not_selected", "their turn to issue"}};
  for (const auto& [name, what] : awaited) {
    if (figures.contains(name)) {
      return fmt::format("; warps wait {:.0f}% of their time for {}", figures.at(name).value, what);
    }
  }
  return "";
}

std::string latency_bound(const KernelEvidence& of) {
  static const std::map<std::string, std::string> limits{
      {"registers", "registers"},
      {"shared_memory", "shared memory"},
      {"block_count", "the number of blocks that an SM can hold"},
      {"block_size", "the size of a block"}};
  if (std::isnan(of.busiest_percent())) {
    return "";
  }
  std::string sentence =
      fmt::format("It is bound by latency: DRAM, tensor cores and issue are at most {:.0f}% busy",
                  of.busiest_percent()) +
      main_stall_clause(of.kernel.counters);
  if (of.kernel.occupancy_percent && limits.contains(of.kernel.occupancy_limit)) {
    sentence += fmt::format("; occupancy is held to {:.0f}% by {}", *of.kernel.occupancy_percent,
                            limits.at(of.kernel.occupancy_limit));
  }
  if (of["sms_busy"] < 80) {
    sentence += fmt::format("; SMs have work for only {:.0f}% of the time", of["sms_busy"]);
  }
  return sentence + ".";
}

struct BottleneckRule {
  const char* name;
  std::string (*sentence)(const KernelEvidence&);
};

// The first that holds counts. Spills and strides cause extra reads, so they come before rereading.
constexpr BottleneckRule bottleneck_rules[]{
    {"under_one_wave", under_one_wave}, {"spills", spills},
    {"bank_conflicts", bank_conflicts}, {"strided_loads", strided_loads},
    {"rereading", rereading},           {"dram", dram_bound},
    {"tensor", tensor_bound},           {"issue", issue_bound},
    {"latency", latency_bound}};

}  // namespace

void explain_kernels(const Work& declared, CaseResult& result) {
  const double call_read = figure_in(result.counters, "dram_read");
  if (!std::isnan(call_read) && declared.read + declared.written > 0) {
    result.counters["declared_read"] = {static_cast<double>(declared.read), "B"};
    result.counters["declared_written"] = {static_cast<double>(declared.written), "B"};
  }
  for (KernelRecord& kernel : result.kernels) {
    const KernelEvidence evidence{kernel, call_read, static_cast<double>(declared.read)};
    for (const BottleneckRule& rule : bottleneck_rules) {
      if (!kernel.counters.empty() && kernel.explanation.empty()) {
        kernel.explanation = rule.sentence(evidence);
        kernel.bottleneck = kernel.explanation.empty() ? "" : rule.name;
      }
    }
  }
}

}  // namespace gpubench
