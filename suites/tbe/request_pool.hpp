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

// They take a while to make, so neighbouring cases share one pool.
class RequestPool {
 public:
  // Replaces what it holds, unless that was made for the same purpose.
  void hold(Place place, const Workload& workload, const Layout& layout, RandomBits bits);

  std::int64_t size() const { return std::ssize(ids_); }
  Request request(std::int64_t turn) const;  // its ids, offsets and counts alone
  const Numbers& offsets() const { return host_offsets_; }
  Numbers ids_on_host(std::int64_t turn) const;

  // Means over the requests.
  Distinct distinct() const { return {distinct_.rows / size(), distinct_.elements / size()}; }

 private:
  struct Purpose {
    Traffic traffic;
    Numbers rows_and_dims;
    bool is_wide;
    std::uint64_t seed;

    bool operator==(const Purpose&) const = default;
  };

  Allocation upload(const Numbers& numbers) const;

  std::optional<Purpose> purpose_;
  Place place_;
  bool is_wide_ = true;
  std::int64_t batch_ = 0;
  Numbers host_offsets_;
  Allocation offsets_;
  std::vector<Allocation> ids_;
  Distinct distinct_;
};

}  // namespace gpubench::tbe
