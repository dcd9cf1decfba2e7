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
  Request request(std::int64_t turn) const;  // its ids, offsets and count of ids alone
  const Bags& bags() const { return bags_; }
  Int64s ids_on_host(std::int64_t turn) const;

  // size_of(table) summed over a request's distinct rows; the mean over the requests.
  std::int64_t over_distinct_rows(const std::function<std::int64_t(std::int64_t)>& size_of) const;

 private:
  struct PoolKey {
    RequestConfig request_config;
    Int64s rows;
    bool is_wide;
    std::uint64_t seed;

    bool operator==(const PoolKey&) const = default;
  };

  Allocation upload(const Int64s& numbers) const;

  std::optional<PoolKey> key_;
  Place place_;
  bool is_wide_ = true;
  Bags bags_;
  Allocation offsets_;
  std::vector<Allocation> ids_;
  Int64s distinct_;  // of each table, summed over the requests
};

}  // namespace gpubench::tbe
