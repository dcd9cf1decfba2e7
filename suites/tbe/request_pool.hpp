// The requests that a case rotates through, where its kernels run.
#pragma once

#include <gpubench/memory.hpp>

#include "suites/tbe/requests.hpp"

namespace gpubench::tbe {

template <class T>
Allocation uploaded(Place place, const std::vector<T>& values) {
  Allocation memory = allocate(place, std::ssize(values), sizeof(T));
  copy_and_wait(place, memory.get(), values.data(), values.size() * sizeof(T));
  return memory;
}

// Requests are slow to generate, so consecutive cases share one pool.
class RequestPool {
 public:
  // Replaces what it holds, unless that was made from the same parameters.
  void prepare(Place place, const Workload& workload, const Layout& layout, RandomBits bits);

  std::int64_t size() const { return std::ssize(ids_); }
  Request request(std::int64_t turn) const;  // its ids, offsets and counts alone
  const Int64s& offsets() const { return host_offsets_; }
  Int64s ids_on_host(std::int64_t turn) const;

  // Means over the requests.
  Distinct distinct() const { return {distinct_.rows / size(), distinct_.elements / size()}; }

 private:
  struct PoolKey {
    RequestConfig request_config;
    Int64s rows_and_dims;
    bool is_wide;
    std::uint64_t seed;

    bool operator==(const PoolKey&) const = default;
  };

  Allocation upload(const Int64s& numbers) const;

  std::optional<PoolKey> key_;
  Place place_;
  bool is_wide_ = true;
  std::int64_t batch_ = 0;
  Int64s host_offsets_;
  Allocation offsets_;
  std::vector<Allocation> ids_;
  Distinct distinct_;
};

}  // namespace gpubench::tbe
