// A kernel that holds a stream while the host queues a sample behind it, so that the host's launch
// delay stays out of the timed interval. It gives up by itself, so nothing can deadlock on it.
#pragma once

#include <cstdint>

#include <gpubench/memory.hpp>

namespace gpubench::gpu {

class Blocker {
 public:
  explicit Blocker(Stream stream);

  // Releases the stream when it goes out of scope.
  class Hold {
   public:
    explicit Hold(Blocker& blocker) : blocker_(blocker) {}
    Hold(const Hold&) = delete;
    ~Hold() { blocker_.release(); }

   private:
    Blocker& blocker_;
  };

  // The host's release can overtake the commands that it queued just before, which the GPU has
  // still to fetch. Without the delay, a hot sample would include their wait.
  [[nodiscard]] Hold hold(double timeout_us, double release_delay_us = 20);

  // Long enough for a call that takes the host this long to queue.
  static double timeout_for(double queueing_us) { return 3000 + 2 * queueing_us; }
  static constexpr double max_timeout_us = 200'000;

  static constexpr const char* kernel_name = "gpubench_blocking_kernel";

  // Whether the last hold gave up before its release. Wait for the stream first.
  bool expired() const;

  // In pinned memory. Each is the number of the last hold that it happened to.
  struct Flags {
    volatile std::uint32_t released;
    volatile std::uint32_t expired;
  };

 private:
  void release();
  Flags& flags() const { return *static_cast<Flags*>(memory_.get()); }

  Stream stream_;
  Allocation memory_;
  std::uint32_t holds_ = 0;
};

}  // namespace gpubench::gpu
