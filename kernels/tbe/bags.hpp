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

GPUBENCH_HOST_DEVICE inline int table_of_bag(const Tables& tables, const Request& request,
                                             int number) {
  if (request.starts == nullptr) {
    return number / request.batch;
  }
  int low = 0;
  for (int high = tables.count; high - low > 1;) {
    const int middle = (low + high) / 2;
    (request.starts[middle].bag <= number ? low : high) = middle;
  }
  return low;
}

// Ids are known by their position in the request.
class Bag {
 public:
  GPUBENCH_HOST_DEVICE Bag(const Tables& tables, const Request& request, int number)
      : table_index(table_of_bag(tables, request, number)),
        table(tables.each[table_index]),
        begin(static_cast<int>(read(request, request.offsets, number))),
        end(static_cast<int>(read(request, request.offsets, number + 1))),
        request_(request),
        pooled_element_(pooled_element(tables, number)) {}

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

  const int table_index;
  const Table table;
  const int begin;
  const int end;

 private:
  GPUBENCH_HOST_DEVICE std::int64_t pooled_element(const Tables& tables, int number) const {
    if (request_.starts == nullptr) {
      return std::int64_t{number - table_index * request_.batch} * tables.total_dim +
             table.first_column;
    }
    const TableStart start = request_.starts[table_index];
    return start.output_element + std::int64_t{number - start.bag} * table.dim;
  }

  const Request& request_;
  std::int64_t pooled_element_;
};

GPUBENCH_HOST_DEVICE inline int bag_count(const Tables& tables, const Request& request) {
  return request.starts == nullptr ? tables.count * request.batch : request.batch;
}

}  // namespace gpubench::tbe
