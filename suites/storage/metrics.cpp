#include "suites/storage/metrics.hpp"

#include <algorithm>
#include <cmath>

#include <gpubench/detail/statistics.hpp>

#include "suites/storage/training_checkpoint.hpp"
#include "suites/storage/validity.hpp"

namespace gpubench::storage {
namespace {

// By the nearest-rank method. Reorders the waits.
double percentile_us(std::vector<float>& waits_s, double quantile) {
  if (waits_s.empty()) {
    return 0;
  }
  const auto nth = waits_s.begin() +
                   (std::llround(std::ceil(quantile * static_cast<double>(waits_s.size()))) - 1);
  std::ranges::nth_element(waits_s, nth);
  return 1e6 * *nth;
}

}  // namespace

double Series::mean() const {
  return moments_of(values).mean;
}

double Series::deviation() const {
  return moments_of(values).population_deviation();
}

Utilization utilization(const Config& config, const Epoch& epoch, std::size_t accelerator) {
  const double seconds = epoch.hosts[epoch.host_of(accelerator)].seconds;
  const double first_step_s = epoch.waits_s[accelerator].front() + config.compute_s;
  const double computing_s = static_cast<double>(epoch.steps - 1) * config.compute_s;
  return {computing_s > 0 ? 100 * computing_s / (seconds - first_step_s) : 0,
          static_cast<double>(epoch.steps * config.batch) / seconds};
}

Metrics::Metrics(const Config& config, const RunRecord& record)
    : total(record.total()), problems(validity_problems(config, record)) {
  std::vector<float> waits_s;
  Series checkpoint_s;
  for (const Epoch& epoch : record.epochs) {
    Utilization sum{};
    for (std::size_t accelerator = 0; accelerator < epoch.waits_s.size(); ++accelerator) {
      const Utilization one = utilization(config, epoch, accelerator);
      sum.au_percent += one.au_percent;
      sum.samples_per_s += one.samples_per_s;
      waits_s.insert(waits_s.end(), epoch.waits_s[accelerator].begin() + 1,
                     epoch.waits_s[accelerator].end());
    }
    au_percent.values.push_back(sum.au_percent / static_cast<double>(record.accelerators));
    samples_per_s.values.push_back(sum.samples_per_s);
    nominal_mib_per_s.values.push_back(sum.samples_per_s * config.record_bytes / 0x1p20);
    step_us.values.push_back(1e6 * epoch.hosts.front().seconds / static_cast<double>(epoch.steps));
    if (epoch.checkpoint) {
      checkpoint_s.values.push_back(epoch.checkpoint->seconds());
    }
  }
  meets_au = au_percent.mean() >= config.goal_percent;
  wait_p50_us = percentile_us(waits_s, 0.5);
  wait_p90_us = percentile_us(waits_s, 0.9);
  wait_p99_us = percentile_us(waits_s, 0.99);
  wait_max_us = percentile_us(waits_s, 1);
  if (!checkpoint_s.values.empty()) {
    checkpoint_mib_per_s =
        static_cast<double>(checkpoint_bytes(*config.checkpointing)) / 0x1p20 / checkpoint_s.mean();
  }
}

// The device also gives whole blocks, metadata and what is read ahead.
double Metrics::device_percent() const {
  return std::min(100.0,
                  100 * static_cast<double>(total.device_bytes) / static_cast<double>(total.bytes));
}

double Metrics::read_mib_per_s() const {
  return static_cast<double>(total.bytes) / 0x1p20 / total.seconds;
}

double Metrics::cpu_s_per_gib() const {
  return total.cpu_s / (static_cast<double>(total.bytes) / 0x1p30);
}

}  // namespace gpubench::storage
