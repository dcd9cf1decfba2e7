#include "src/worker/case/rates.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/worker/collectors/policy_sampling.hpp"
#include "src/worker/device/host/host_device.hpp"

namespace gpubench {
namespace {

constexpr double max_share_of_ceiling = 1.25;

std::string flop_ceiling_key(const Work& work) {
  return std::string(work.flop_type) + "_tflop_per_s";
}

// The least time that the work could take, and why.
struct Bound {
  std::string name;
  double time_us = 0;
};

// As many bytes as are both read and written move at the copy rate, and the rest at their own.
Bound memory_bound(const Work& work, const Ceilings& ceilings) {
  const auto both = static_cast<double>(std::min(work.read, work.written));
  const std::array<std::pair<std::string, double>, 3> parts{{
      {"copy", 2 * both},
      {"read", static_cast<double>(work.read) - both},
      {"write", static_cast<double>(work.written) - both},
  }};
  Bound bound{std::ranges::max(parts, {}, [](const auto& part) { return part.second; }).first};
  for (const auto& [name, bytes] : parts) {
    const auto ceiling = ceilings.find(name + "_gb_per_s");
    if (ceiling == ceilings.end()) {
      return {};
    }
    bound.time_us += bytes / ceiling->second / 1e3;
  }
  return bound;
}

Bound arithmetic_bound(const Work& work, const Ceilings& ceilings) {
  const auto ceiling = ceilings.find(flop_ceiling_key(work));
  if (ceiling == ceilings.end()) {
    return {};
  }
  return {std::string(work.flop_type), static_cast<double>(work.flops) / ceiling->second / 1e6};
}

// The fastest that memory is known to go, in GB/s; 0 if unknown, or surely above `wanted`.
double peak_gb_per_s(WorkerContext& context, double wanted) {
  if (context.device->place().on_host) {
    constexpr double slowest_host = 8;
    if (wanted > slowest_host && !context.host_gb_per_s) {
      context.host_gb_per_s = measure_host_gb_per_s(context.device->eviction_bytes());
    }
    return context.host_gb_per_s.value_or(0);
  }
  double peak = 0;
  for (const auto& [name, rate] : context.record().ceilings) {
    peak = name.ends_with("_gb_per_s") ? std::max(peak, rate) : peak;
  }
  return peak * static_cast<double>(std::max<std::size_t>(context.devices.size(), 1));
}

// One cache of bytes may never have been read from memory, and one not yet written back to it.
std::optional<std::string> excess_of_bytes(WorkerContext& context, const Work& work,
                                           const CaseResult& result) {
  const std::int64_t cached =
      context.device->place().on_host
          ? std::max(2 * context.record().cache_bytes, context.device->eviction_bytes())
          : 2 * context.record().cache_bytes;
  const double gb_per_s = static_cast<double>(work.read + work.written - cached) /
                          std::max(result.time_us->median, 0.001) / 1e3 /
                          static_cast<double>(result.processes.value_or(1));
  const double peak = peak_gb_per_s(context, gb_per_s);
  if (peak == 0 || gb_per_s <= max_share_of_ceiling * peak) {
    return std::nullopt;
  }
  return fmt::format(
      "the declared bytes would need {:.1f} times the memory's measured rate of {:.0f} GB/s; "
      "either "
      "work() declares too many, or the call does not do all of its work",
      gb_per_s / peak, peak);
}

std::optional<std::string> excess_of_flops(WorkerContext& context, const Work& work,
                                           const CaseResult& result) {
  const double share = min_arithmetic_us(context, work) / std::max(result.time_us->median, 0.001);
  if (share <= max_share_of_ceiling) {
    return std::nullopt;
  }
  return fmt::format(
      "the declared flops exceed the measured ceiling for {}; see to their count, and for tensor "
      "cores set flop_type in work()",
      work.flop_type);
}

}  // namespace

double min_arithmetic_us(WorkerContext& context, const Work& work) {
  const bool is_memory_bound = work.flops <= (work.read + work.written) / 4;  // on any GPU
  Ceilings& ceilings = context.record().ceilings;
  if (!is_memory_bound && !ceilings.contains(flop_ceiling_key(work)) &&
      context.tried_ceilings.insert(flop_ceiling_key(work)).second) {
    const auto time_us = [&](const TimedWork& product) { return heavy_call_us(context, product); };
    if (const auto rate = context.device->measure_flop_ceiling(work.flop_type, time_us)) {
      ceilings[flop_ceiling_key(work)] = *rate;
    }
  }
  return is_memory_bound ? 0 : arithmetic_bound(work, ceilings).time_us;
}

Rates rates_of(const Work& work, double time_us, const Ceilings& ceilings) {
  const auto per_us = [&](std::int64_t amount, double scale) -> std::optional<double> {
    if (amount <= 0 || time_us <= 0) {
      return std::nullopt;
    }
    return static_cast<double>(amount) / time_us * scale;
  };
  Rates rates{.gb_per_s = per_us(work.read + work.written + work.transferred, 1e-3),
              .tflop_per_s = per_us(work.flops, 1e-6),
              .items_per_s = per_us(work.items, 1e6)};
  const Bound binding = std::ranges::max(memory_bound(work, ceilings),
                                         arithmetic_bound(work, ceilings), {}, &Bound::time_us);
  // The bus to the host has no ceiling on record, and would be the one that binds.
  if (binding.time_us > 0 && time_us > 0 && work.transferred == 0) {
    rates.ceiling = binding.name;
    rates.ceiling_percent = 100 * binding.time_us / time_us;
  }
  return rates;
}

void add_work(const Work& work, CaseResult& result) {
  const auto if_any = [](std::int64_t amount) {
    return amount > 0 ? std::optional(amount) : std::nullopt;
  };
  result.traffic_bytes = if_any(work.read + work.written + work.transferred);
  result.items = if_any(work.items);
  result.flops = if_any(work.flops);
}

void add_rates(WorkerContext& context, const Work& work, bool uses_ceilings, CaseResult& result) {
  if (uses_ceilings) {
    const auto bytes = excess_of_bytes(context, work, result);
    if (bytes && !context.device->place().on_host && result.method &&
        result.method->eviction_bytes > 0) {
      throw ImpossibleRate(*bytes);
    }
    for (const auto& excess : {bytes, excess_of_flops(context, work, result)}) {
      if (excess) {
        result.warnings.push_back(*excess);
        uses_ceilings = false;
      }
    }
  }
  result.rates = rates_of(work, result.time_us->median,
                          uses_ceilings ? context.record().ceilings : Ceilings{});
}

}  // namespace gpubench
