// Finds the local memory of the kernels that are launched. Activity records give 0 for it, so this
// takes each kernel's handle from CUPTI's launch callback, and asks the driver. CUDA only.
#pragma once

#include <cupti_callbacks.h>

#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "src/worker/device/activity.hpp"

namespace gpubench::gpu {

// Whatever fails here only leaves `spill_bytes` unknown.
class SpillWatch {
 public:
  // For cuptiSubscribe, with a SpillWatch as the user's data.
  static void CUPTIAPI on_callback(void* watch, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                   const void* data) noexcept;

  void begin(CUpti_SubscriberHandle subscriber);

  // Ends the callbacks, and sets `spill_bytes` for each kernel that was seen since forget().
  void add_spills(std::vector<Activity>& activities);

  // Call it before unsubscribing.
  void forget();

 private:
  void enable_callbacks(bool enable);
  std::map<std::string, CUfunction> end();

  CUpti_SubscriberHandle subscriber_ = nullptr;  // while the callbacks are on
  std::mutex mutex_;                             // launches may come from any thread
  std::map<std::string, CUfunction> handles_;    // by mangled name
  std::map<std::string, std::int64_t> local_bytes_;
};

}  // namespace gpubench::gpu
