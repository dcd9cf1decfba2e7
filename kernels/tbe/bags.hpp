// Reading a request, on the GPU or the host.
#pragma once

#include "kernels/tbe/model.hpp"

#if defined(GPUBENCH_COMPILES_KERNELS)
#include <gpubench/gpu/runtime.hpp>
#endif

namespace gpubench::tbe {

GPUBENCH_HOST_DEVICE inline std::int64_t read(const Request& request, const void* list, int i) {
  return request.is_wide ? static_cast<const std::int64_t*>(list)[i]
                         : static_cast<const std::int32_t*>(list)[i];
}

GPUBENCH_HOST_DEVICE inline std::int64_t id_at(const Request& request, int position) {
  return read(request, request.ids, position);
}

// Ids are known by their position in the request.
class Bag {
 public:
  GPUBENCH_HOST_DEVICE Bag(const Tables& tables, const Request& request, int number)
      : table(tables.each[number / request.batch]),
        begin(static_cast<int>(read(request, request.offsets, number))),
        end(static_cast<int>(read(request, request.offsets, number + 1))),
        request_(request),
        pooled_element_(std::int64_t{number % request.batch} * tables.total_dim +
                        table.first_column) {}

  GPUBENCH_HOST_DEVICE Key key(int position) const { return key_of(id_at(request_, position)); }

  GPUBENCH_HOST_DEVICE Key key_of(std::int64_t id) const {
    if (request_.bad_ids != nullptr && static_cast<std::uint64_t>(id) >= table.rows) {
#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
      atomicAdd(request_.bad_ids, 1U);
#else
      __atomic_fetch_add(request_.bad_ids, 1U, __ATOMIC_RELAXED);
#endif
      id = 0;
    }
    return table.first_key + static_cast<Key>(id);
  }

  // What the id's row, or its gradient, is multiplied by.
  GPUBENCH_HOST_DEVICE float scale(int position) const {
    const float weight = request_.weights == nullptr ? 1.0F : request_.weights[position];
    return request_.pooling == Pooling::mean ? weight / static_cast<float>(end - begin) : weight;
  }

  // Where the id's row of the output, or of the gradient, begins.
  GPUBENCH_HOST_DEVICE std::int64_t output_element(int position) const {
    return request_.pooling == Pooling::none ? std::int64_t{position} * table.dim : pooled_element_;
  }

  const Table table;
  const int begin;
  const int end;

 private:
  const Request& request_;
  std::int64_t pooled_element_;
};

GPUBENCH_HOST_DEVICE inline int bag_count(const Tables& tables, const Request& request) {
  return tables.count * request.batch;
}

}  // namespace gpubench::tbe
