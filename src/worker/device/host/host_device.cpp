#include "src/worker/device/host/host_device.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <gpubench/detail/host_threads.hpp>
#include <gpubench/detail/statistics.hpp>
#include <gpubench/detail/streaming.hpp>

#include "src/worker/device/host/host_facts.hpp"
#include "src/worker/device/host_timer.hpp"

namespace gpubench {
namespace {

class HostDevice final : public Device {
 public:
  explicit HostDevice(std::int64_t eviction_bytes) : eviction_bytes_(eviction_bytes) {}

  Place place() const override { return {}; }
  Sensors& sensors() override { return no_sensors_; }
  std::int64_t eviction_bytes() const override { return eviction_bytes_; }
  void wait() override {}

  void calibrate(DeviceRecord& record, TimerKind kind) override {
    if (kind == TimerKind::kernel) {
      throw TimerUnavailable("--timer kernel needs an NVIDIA GPU, and this run is on the host");
    }
    if (kind == TimerKind::graph) {
      throw TimerUnavailable("--timer graph needs a GPU, and this run is on the host");
    }
    if (record.timer_floor_us) {
      return;
    }
    HostTimer timer(*this, {.prepare = [](std::int64_t) {}, .call = [] {}, .cold = false});
    std::vector<double> samples(101);
    std::ranges::generate(samples, [&] { return timer.sample_us(0); });
    record.timer_floor_us = median_of(samples);
    record.timer_step_us = timer.step_us();
  }

  void evict() override {
    if (!eviction_buffer_) {
      eviction_buffer_ = allocate(place(), eviction_bytes_, 1);
      // A word that is no address, which LeakSanitizer would have to follow.
      streaming::host_write(eviction_buffer_.get(), ~0U, eviction_bytes_);
    }
    streaming::host_read(eviction_buffer_.get(), eviction_bytes_);
  }

  std::unique_ptr<DeviceTimer> make_timer(TimerKind /*kind*/, const TimedWork& work) override {
    return std::make_unique<HostTimer>(*this, work);
  }

 private:
  Sensors no_sensors_;
  std::int64_t eviction_bytes_;
  Allocation eviction_buffer_;
};

}  // namespace

DeviceRecord describe_host() {
  return {.backend = "host",
          .name = processor_name(),
          .multiprocessors = host_threads(),
          .memory_bytes = host_total_bytes(),
          .cache_bytes = host_cache_bytes()};
}

double measure_host_gb_per_s(std::int64_t bytes) {
  bytes = std::max<std::int64_t>(bytes, 64 << 20) / 32 * 32;
  try {
    const Temporary<char> memory({}, bytes);
    char* const data = memory.buffer().data();
    const std::array<std::function<void()>, 3> passes{
        [&] { streaming::host_write(data, 1, bytes); }, [&] { streaming::host_read(data, bytes); },
        [&] { streaming::host_copy(data + bytes / 2, data, bytes / 2); }};
    double min_s = HUGE_VAL;
    for (std::size_t pass = 0; pass < 3 * passes.size(); ++pass) {
      const double start_s = system_clock().now_s();
      passes.at(pass % passes.size())();
      min_s = std::min(min_s, system_clock().now_s() - start_s);
    }
    return static_cast<double>(bytes) / min_s / 1e9;
  } catch (const OutOfMemory&) {
    return 0;
  }
}

std::unique_ptr<Device> open_host(const DeviceRecord& record,
                                  std::optional<std::int64_t> eviction_bytes) {
  // A virtual machine may report no cache at all, or that of a whole socket which it shares.
  const auto fitting = std::clamp<std::int64_t>(2 * record.cache_bytes, 64 << 20, 256 << 20);
  return std::make_unique<HostDevice>(eviction_bytes.value_or(fitting));
}

}  // namespace gpubench
