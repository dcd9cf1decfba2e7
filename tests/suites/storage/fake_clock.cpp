// Preloaded by the command-line tests: a sleep returns at once, and moves the clocks forward by its
// length. An emulated step can then be so long that no stall of a shared disk costs a run its AU.
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstdint>
#include <ctime>

namespace {

constexpr std::int64_t ns_per_s = 1'000'000'000;
std::atomic<std::int64_t> skipped_ns;

std::int64_t ns_of(const timespec& time) {
  return time.tv_sec * ns_per_s + time.tv_nsec;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved names
extern "C" {

int nanosleep(const timespec* length, timespec* /*left*/) {
  skipped_ns += ns_of(*length);
  return 0;
}

int clock_gettime(clockid_t clock, timespec* time) {
  // Not through dlsym(), which allocates: AddressSanitizer calls this from within its allocator.
  const auto result = static_cast<int>(syscall(SYS_clock_gettime, clock, time));
  if (clock == CLOCK_MONOTONIC || clock == CLOCK_REALTIME) {
    const std::int64_t ns = ns_of(*time) + skipped_ns;
    *time = {.tv_sec = ns / ns_per_s, .tv_nsec = ns % ns_per_s};
  }
  return result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
