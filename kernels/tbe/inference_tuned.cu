// A thread group owns some columns of a bag, and reads those columns of each of the bag's rows
// once. A thread has 16 columns in every format, so one launch serves tables of all formats.
#include "kernels/tbe/bag_walk.hpp"
#include "kernels/tbe/codes.hpp"
#include "kernels/tbe/quantised_row.hpp"
#include "kernels/tbe/tbe.hpp"

namespace gpubench::tbe {
namespace {

using Sums = Floats<codes_per_thread>;

// Calls action(the format as a std::integral_constant).
template <class Action>
__device__ void with_format(RowFormat format, Action action) {
  using enum RowFormat;
  switch (format) {
    case i8:
      return action(std::integral_constant<RowFormat, i8>{});
    case i4:
      return action(std::integral_constant<RowFormat, i4>{});
    case i2:
      return action(std::integral_constant<RowFormat, i2>{});
    case fp8:
      return action(std::integral_constant<RowFormat, fp8>{});
    default:
      return action(std::integral_constant<RowFormat, RowFormat::f16>{});
  }
}

__device__ void store_sums(const Dense<8>& output, std::int64_t element, int columns_left,
                           const Sums& sums) {
  output.store(element, columns_left, floats_of<8>(sums));
  if (columns_left > 8) {
    output.store(element + 8, columns_left - 8, floats_of<8>(sums.values + 8));
  }
}

template <bool Pools, int Depth, int Blocks = 6>
__global__ void __launch_bounds__(block_threads, gpu::resident_blocks(Blocks))
    pool_codes(QuantisedTables quantised, Request request, Dense<8> output, WalkSizes sizes) {
  prefetch_ids(request, sizes.mean_length);
  BagWalk<Depth> walk(quantised.tables, request, sizes, codes_per_thread);
  const Table& table = walk.bag.table;
  const RowFormat row_format = quantised.formats[walk.bag.table_index];
  const auto staged_row = [&](const Table& of_bag, Key key) {
    return row_of(quantised, of_bag, key);
  };
  const ReadPolicy policy = walk.begin(staged_row);
  Sums pooled;
  with_format(row_format, [&](auto format) {
    using Loaded = Codes<decltype(format)::value>;
    const typename Loaded::Reader reader(first_byte(quantised, table), table.stride, walk.column);
    CodeSums<decltype(format)::value> sums;
    do {
      walk.template for_each_row<std::min(Depth, Loaded::rows_in_flight)>(
          [&](int row) { return reader.load(row, policy); },
          [&](const Loaded& codes, float scale, int position) {
            sums.add(codes, scale);
            if (!Pools && position >= 0) {
              store_sums(output, walk.bag.output_element(position) + walk.column, walk.columns_left,
                         sums.values());
              sums = {};
            }
          });
    } while (walk.advance(staged_row));
    pooled = sums.values();
  });
  if (Pools && walk.columns_left > 0) {
    store_sums(output, walk.output_element(), walk.columns_left, pooled);
  }
}

}  // namespace

void inference_tuned(const QuantisedTables& quantised, const Request& request, Elements output,
                     Stream stream) {
  const auto [launch, sizes] = WalkLaunch(
      quantised.tables, request, divide_up(quantised.largest_dim, codes_per_thread), stream);
  const auto kernel = request.pooling == Pooling::none ? pool_codes<false, 1>
                      : sizes.has_short_bags()         ? pool_codes<true, shallow_round>
                                                       : pool_codes<true, deep_round>;
  kernel<<<launch.grid, launch.block, launch.shared_bytes, stream>>>(
      quantised, request, Dense<8>(output, quantised.tables), sizes);
  gpu::check_launch("launching the inference pass");
}

}  // namespace gpubench::tbe
