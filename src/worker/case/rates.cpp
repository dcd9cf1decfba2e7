#include "src/worker/case/rates.hpp"

#include <algorithm>

namespace gpubench {
namespace {

std::string flop_ceiling_key(const Work& work) {
  return std::string(work.flop_type) + "_tflop_per_s";
}

// A ceiling of arithmetic takes a library and some time, so it is measured when first needed.
void add_flop_ceiling(WorkerContext& context, const Work& work) {
  const bool is_memory_bound = work.flops <= (work.read + work.written) / 4;  // on any GPU
  Ceilings& ceilings = context.record().ceilings;
  if (!is_memory_bound && !ceilings.contains(flop_ceiling_key(work))) {
    if (const auto rate = context.device->measure_flop_ceiling(work.flop_type)) {
      ceilings[flop_ceiling_key(work)] = *rate;
    }
  }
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

}  // namespace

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

void add_work_and_rates(WorkerContext& context, const Work& work, bool uses_ceilings,
                        CaseResult& result) {
  const auto if_any = [](std::int64_t amount) {
    return amount > 0 ? std::optional(amount) : std::nullopt;
  };
  result.traffic_bytes = if_any(work.read + work.written + work.transferred);
  result.items = if_any(work.items);
  result.flops = if_any(work.flops);
  if (result.time_us) {
    add_flop_ceiling(context, work);
    result.rates = rates_of(work, result.time_us->median,
                            uses_ceilings ? context.record().ceilings : Ceilings{});
  }
}

}  // namespace gpubench
