#include "src/worker/device/host_timer.hpp"

#include <chrono>

namespace gpubench {

double HostTimer::sample_us(std::int64_t number) {
  work_.prepare(number);
  if (work_.cold) {
    device_.evict();
  }
  device_.wait();
  if (work_.synchronize_ranks) {
    work_.synchronize_ranks();
  }
  const auto start = std::chrono::steady_clock::now();
  work_.call();
  device_.wait();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
      .count();
}

}  // namespace gpubench
