#include "src/worker/explain/figures.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace gpubench {
namespace {

// These cover most of the time that warps wait. All 18 reasons would take two more passes.
constexpr std::array stall_reasons{
    "long_scoreboard", "short_scoreboard", "barrier", "math_pipe_throttle",
    "mio_throttle",    "lg_throttle",      "wait",    "not_selected"};

std::vector<HardwareCounter> list_hardware_counters() {
  const std::string of_elapsed = ".avg.pct_of_peak_sustained_elapsed";
  std::vector<HardwareCounter> counters{
      {"time_ns", {"gpu__time_duration.sum"}},
      {"dram_read", {"dram__bytes_read.sum", "dram__bytes_op_read.sum"}},
      {"dram_written", {"dram__bytes_write.sum", "dram__bytes_op_write.sum"}},
      {"dram_busy", {"dram__throughput" + of_elapsed}, true},
      {"issue_busy", {"sm__issue_active" + of_elapsed}, true},
      {"tensor_busy", {"sm__pipe_tensor_cycles_active" + of_elapsed}, true},
      {"sms_busy", {"sm__cycles_active" + of_elapsed}, true},
      {"achieved_occupancy", {"sm__warps_active.avg.pct_of_peak_sustained_active"}, true},
      {"active_lanes", {"smsp__thread_inst_executed_per_inst_executed.ratio"}, true},
      {"sm_cycles", {"sm__cycles_active.sum"}},
      {"warp_cycles", {"smsp__warps_active.sum"}},
      {"l2_read_sectors", {"lts__t_sectors_srcunit_tex_op_read.sum"}},
      {"l2_hit_sectors", {"lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum"}},
      {"global_loads", {"l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum"}},
      {"global_sectors", {"l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum"}},
      {"local_sectors", {"l1tex__t_sectors_pipe_lsu_mem_local_op_ld.sum"}},
      {"shared_wavefronts", {"l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"}},
      {"shared_conflicts", {"l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum"}}};
  for (const std::string reason : stall_reasons) {
    counters.push_back({"stall_" + reason, {"smsp__warps_issue_stalled_" + reason + ".sum"}});
  }
  return counters;
}

// NaN stands for a counter that is absent, and spreads to all that is computed from it.
double value_or_nan(const CounterValues& values, const std::string& key) {
  const auto found = values.find(key);
  return found == values.end() ? NAN : found->second;
}

}  // namespace

const std::vector<HardwareCounter>& hardware_counters() {
  static const std::vector<HardwareCounter> counters = list_hardware_counters();
  return counters;
}

CounterValues combined(const std::vector<CounterValues>& ranges) {
  CounterValues all;
  for (const HardwareCounter& counter : hardware_counters()) {
    double sum = 0;
    double weights = 0;
    for (const CounterValues& range : ranges) {
      const double weight = counter.is_mean ? value_or_nan(range, "time_ns") : 1;
      sum += weight * value_or_nan(range, counter.key);
      weights += weight;
    }
    if (std::isfinite(sum) && weights > 0) {
      all[counter.key] = counter.is_mean ? sum / weights : sum;
    }
  }
  return all;
}

Figures figures_of(const CounterValues& values, Ranges ranges) {
  constexpr double sector_bytes = 32;
  Figures figures;
  const auto of = [&](const std::string& key) { return value_or_nan(values, key); };
  const auto add = [&](const std::string& name, double value, const char* unit) {
    if (std::isfinite(value)) {
      figures[name] = {std::round(100 * value) / 100, unit};
    }
  };
  // The two counts may come from different passes, so a part can exceed its whole.
  const auto add_share = [&](const std::string& name, double part, double whole) {
    add(name, whole > 0 ? std::min(100 * part / whole, 100.0) : NAN, "%");
  };
  add("dram_read", of("dram_read"), "B");
  add("dram_written", of("dram_written"), "B");
  add("global_loaded", sector_bytes * of("global_sectors"), "B");
  add("local_loaded", sector_bytes * of("local_sectors"), "B");
  add("sectors_per_load", of("global_sectors") / of("global_loads"), "");
  add("achieved_occupancy", of("achieved_occupancy"), "%");
  add("active_lanes", of("active_lanes"), "");
  add_share("l2_hits", of("l2_hit_sectors"), of("l2_read_sectors"));
  add_share("bank_conflicts", of("shared_conflicts"), of("shared_wavefronts"));
  add_share("conflict_cycles", of("shared_conflicts"), of("sm_cycles"));
  const std::string main_stall =
      "stall_" + std::string(std::ranges::max(stall_reasons, {}, [&](const std::string& reason) {
        return std::fmax(of("stall_" + reason), 0);
      }));
  add_share(main_stall, of(main_stall), of("warp_cycles"));
  if (ranges == Ranges::each_kernel) {
    add("profiled_time", of("time_ns") / 1000, "µs");
    for (const char* unit : {"dram_busy", "issue_busy", "tensor_busy", "sms_busy"}) {
      add(unit, of(unit), "%");
    }
  }
  return figures;
}

}  // namespace gpubench
