// A warp owns a bag. A thread takes one column at a time, and sums it over the bag's rows.
#include "kernels/tbe/arithmetic.hpp"
#include "kernels/tbe/groups.hpp"
#include "kernels/tbe/quantised_row.hpp"
#include "kernels/tbe/tbe.hpp"

namespace gpubench::tbe {
namespace {

__global__ void pool_each_column(QuantisedTables quantised, Request request, Elements output) {
  if (group_index() >= bag_count(quantised.tables, request)) {
    return;
  }
  const Bag bag(quantised.tables, request, group_index());
  for (int column = rank_in_group(); column < bag.table.dim; column += group_size()) {
    const auto store = [&](int position, float value) {
      with_type(output, [&]<class T>(T* data) {
        data[bag.output_element(position) + column] = static_cast<T>(value);
      });
    };
    float sum = 0;
    for (int position = bag.begin; position < bag.end; ++position) {
      if (const int row = row_of(quantised, bag.table, bag.key(position)); row != pruned) {
        sum += bag.scale(position) * QuantisedRow(quantised, bag, row)[column];
      }
      if (request.pooling == Pooling::none) {
        store(position, sum);
        sum = 0;
      }
    }
    if (request.pooling != Pooling::none) {
      store(0, sum);
    }
  }
}

}  // namespace

void inference_plain(const QuantisedTables& quantised, const Request& request, Elements output,
                     Stream stream) {
  const dim3 block = block_for(gpu::limits().warp_size);
  gpu::launch(pool_each_column,
              {grid_for(bag_count(quantised.tables, request), block), block, 0, stream}, quantised,
              request, output);
  gpu::check_launch("launching the inference pass");
}

}  // namespace gpubench::tbe
