// A thread group owns some columns of a bag, and reads those columns of each of the bag's rows
// once. A thread has 16 columns in every format, so one launch serves tables of all formats.
#include "kernels/tbe/bag_walk.hpp"
#include "kernels/tbe/codes.hpp"
#include "kernels/tbe/quantised_row.hpp"
#include "kernels/tbe/tbe.hpp"

namespace gpubench::tbe {
namespace {

using Sums = Floats<codes_per_thread>;

template <RowFormat Format>
using Constant = std::integral_constant<RowFormat, Format>;

// Calls action(the format as a Constant).
template <class Action>
__device__ void with_format(RowFormat format, Action action) {
  using enum RowFormat;
  switch (format) {
    case i8:
      return action(Constant<i8>{});
    case i4:
      return action(Constant<i4>{});
    case i2:
      return action(Constant<i2>{});
    case fp8:
      return action(Constant<fp8>{});
    default:
      return action(Constant<RowFormat::f16>{});
  }
}

__device__ void store_sums(const Dense<8>& output, std::int64_t element, int columns_left,
                           const Sums& sums) {
  output.store(element, columns_left, floats_of<8>(sums));
  if (columns_left > 8) {
    output.store(element + 8, columns_left - 8, floats_of<8>(sums.values + 8));
  }
}

struct KeptRow {
  const QuantisedTables& quantised;

  __device__ int operator()(const Table& table, Key key) const {
    return row_of(quantised, table, key);
  }
};

template <RowFormat Format, int Depth>
__device__ auto reader_for(const QuantisedTables& quantised, const BagWalk<Depth>& walk) {
  const Table& table = walk.bag.table;
  return typename Codes<Format>::Reader(first_byte(quantised, table), table.stride, walk.column);
}

template <int Depth>
__global__ void __launch_bounds__(block_threads, gpu::resident_blocks(7))
    pool_codes(QuantisedTables quantised, Request request, Dense<8> output, WalkSizes sizes) {
  prefetch_ids(request, sizes.mean_length);
  BagWalk<Depth> walk(quantised.tables, request, sizes, codes_per_thread);
  const RowFormat row_format = quantised.formats[walk.bag.table_index];
  const ReadPolicy policy = walk.begin(KeptRow{quantised});
  Sums pooled;
  with_format(row_format, [&]<RowFormat Format>(Constant<Format>) {
    const auto reader = reader_for<Format>(quantised, walk);
    CodeSums<Format> sums;
    do {
      walk.template for_each_row<std::min(Depth, Codes<Format>::rows_in_flight)>(
          [&](int row) { return reader.load(row, policy); },
          [&](const Codes<Format>& codes, float scale, int /*position*/) {
            sums.add(codes, scale);
          });
    } while (walk.advance(KeptRow{quantised}));
    pooled = sums.values();
  });
  if (walk.columns_left > 0) {
    store_sums(output, walk.output_element(), walk.columns_left, pooled);
  }
}

// Without pooling. The output is larger than the rows, so one row in flight is enough.
__global__ void __launch_bounds__(block_threads)
    decode_codes(QuantisedTables quantised, Request request, Dense<8> output, WalkSizes sizes) {
  BagWalk<1> walk(quantised.tables, request, sizes, codes_per_thread);
  const RowFormat row_format = quantised.formats[walk.bag.table_index];
  const ReadPolicy policy = walk.begin(KeptRow{quantised});
  const auto decode = [&](int row, float scale, int position) {
    Sums values;
    with_format(row_format, [&]<RowFormat Format>(Constant<Format>) {
      CodeSums<Format> sums;
      sums.add(reader_for<Format>(quantised, walk).load(row, policy), scale);
      values = sums.values();
    });
    store_sums(output, walk.bag.output_element(position) + walk.column, walk.columns_left, values);
  };
  do {
    walk.for_each_row<1>([](int row) { return row; }, decode);
  } while (walk.advance(KeptRow{quantised}));
}

}  // namespace

void inference_tuned(const QuantisedTables& quantised, const Request& request, Elements output,
                     Stream stream) {
  const BagGrid grid(quantised.tables, request, divide_up(quantised.largest_dim, codes_per_thread));
  const WalkSizes sizes(grid);
  const auto kernel = request.pooling == Pooling::none ? decode_codes
                      : grid.has_short_bags()          ? pool_codes<shallow_round>
                                                       : pool_codes<deep_round>;
  gpu::launch(kernel, grid.launch(sizes.stage_size, stream), quantised, request,
              Dense<8>(output, quantised.tables), sizes);
  gpu::check_launch("launching the inference pass");
}

}  // namespace gpubench::tbe
