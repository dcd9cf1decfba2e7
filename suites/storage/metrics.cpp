#include "suites/storage/metrics.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/units.hpp>

#include "suites/storage/checkpoint.hpp"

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

std::vector<std::string> warnings_for(const Config& config, const RunRecord& record,
                                      const Metrics& metrics) {
  std::vector<std::string> warnings;
  if (metrics.device_percent() < 90) {
    warnings.push_back(fmt::format(
        "the page cache served {:.0f}% of the reads, so this measures memory and not the storage; "
        "use direct I/O on a disk, evict the cache, or use the dataset that datasize asks for",
        100 - metrics.device_percent()));
  }
  const double per_sample =
      static_cast<double>(metrics.total.bytes) / static_cast<double>(metrics.total.samples);
  if (per_sample < config.record_bytes / 2) {
    warnings.push_back(
        fmt::format("the samples hold {} where dataset.record_length is {}, so AU and MB/second "
                    "flatter the storage",
                    bytes_text(per_sample), bytes_text(config.record_bytes)));
  }
  if (const std::int64_t steps = record.epochs.front().steps; steps < 50) {
    warnings.push_back(fmt::format(
        "an epoch has only {} steps, and AU leaves out what is read ahead during the first",
        steps));
  }
  return warnings;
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

Metrics::Metrics(const Config& config, const RunRecord& record) {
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
    total.seconds += epoch.hosts.front().seconds;
    for (const HostUsage& usage : epoch.hosts) {
      total.samples += usage.samples;
      total.bytes += usage.bytes;
      total.device_bytes += usage.device_bytes;
      total.cpu_s += usage.cpu_s;
    }
    if (epoch.checkpoint) {
      checkpoint_s.values.push_back(epoch.checkpoint->seconds());
    }
  }
  passes = au_percent.mean() >= config.goal_percent;
  wait_p50_us = percentile_us(waits_s, 0.5);
  wait_p90_us = percentile_us(waits_s, 0.9);
  wait_p99_us = percentile_us(waits_s, 0.99);
  wait_max_us = percentile_us(waits_s, 1);
  if (!checkpoint_s.values.empty()) {
    checkpoint_mib_per_s =
        static_cast<double>(checkpoint_bytes(*config.checkpointing)) / 0x1p20 / checkpoint_s.mean();
  }
  warnings = warnings_for(config, record, *this);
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
