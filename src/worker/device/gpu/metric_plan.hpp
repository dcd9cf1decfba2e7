// The hardware counters that a chip has, scheduled into passes by CUPTI's host API. It needs no
// GPU. Only in a build with the headers of CUDA 12.6 or later.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "src/worker/device/profiler.hpp"

struct CUpti_Profiler_Host_Object;

namespace gpubench::gpu {

// Its functions throw NoCounters.
class MetricPlan {
 public:
  // `chip` is a name such as GH100. `availability` tells which counters are free; it may be empty.
  MetricPlan(std::string chip, std::vector<std::uint8_t> availability);

  std::vector<const char*>& metrics() { return metrics_; }  // CUPTI takes no const list
  const std::vector<std::uint8_t>& config_image() const { return config_image_; }
  std::size_t passes() const { return passes_; }

  CounterValues evaluate(const std::vector<std::uint8_t>& counter_data, std::size_t range);

 private:
  using HostObject = std::shared_ptr<CUpti_Profiler_Host_Object>;
  HostObject make_host_object() const;
  bool chip_has(const char* metric) const;

  std::string chip_;
  std::vector<std::uint8_t> availability_;
  HostObject host_;
  std::vector<std::string> keys_;  // one for each metric
  std::vector<const char*> metrics_;
  std::vector<std::uint8_t> config_image_;
  std::size_t passes_ = 0;
};

}  // namespace gpubench::gpu
