// What the tests of the primitives suite share: each runs on the host, and again on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <string_view>
#include <vector>

#include <gpubench/memory.hpp>

#include "src/worker/device/inventory.hpp"

namespace gpubench::primitives::suite {

class HostAndGpuTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    if (place().on_host) {
      return;
    }
    static const GpuInventory inventory = find_gpus();
    if (inventory.gpus.empty()) {
      GTEST_SKIP() << inventory.problem;
    }
  }

  static Place place() { return {.on_host = std::string_view(GetParam()) == "host"}; }

  // Lasts until the test ends.
  template <class T>
  Buffer<T> uploaded(const std::vector<T>& items) {
    const auto size = std::ssize(items);
    void* data = allocations_.emplace_back(allocate(place(), size, sizeof(T))).get();
    copy_and_wait(place(), data, items.data(), size * sizeof(T));
    return {static_cast<T*>(data), size};
  }

  template <class T>
  static std::vector<T> downloaded(Buffer<T> items) {
    std::vector<T> copy(items.size());
    copy_and_wait(place(), copy.data(), items.data(), items.bytes());
    return copy;
  }

 private:
  std::vector<Allocation> allocations_;
};

#define GPUBENCH_ON_HOST_AND_GPU(tests)                                       \
  INSTANTIATE_TEST_SUITE_P(Primitives, tests, testing::Values("host", "gpu"), \
                           [](const auto& test) { return test.param; })

}  // namespace gpubench::primitives::suite
