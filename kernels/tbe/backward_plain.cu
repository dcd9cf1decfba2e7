// Sorts all ids. A thread group then owns a row, and sums its gradients one after another.
#include "kernels/tbe/tbe.hpp"
#include "kernels/tbe/update.hpp"

namespace gpubench::tbe {
namespace {

// Four blocks leave a thread 32 registers, which fill a multiprocessor. 0 lets the compiler choose.
template <class Rows, bool IsBasic>
constexpr int blocks_per_sm = IsBasic && Rows::columns_per_thread == 4 ? 4 : 0;

// IsBasic says that there is one batch size and no decay. Their code takes registers from the loop.
template <class Rows, bool IsBasic>
__global__ void __launch_bounds__(max_group_size,
                                  gpu::resident_blocks(blocks_per_sm<Rows, IsBasic>))
    update_each_row(BackwardPass<Rows> pass) {
  if constexpr (IsBasic) {
    pass.request.starts = nullptr;
    pass.optimizer.decay = Decay::none;
  }
  const Key* const keys = pass.workspace.sorted_keys;
  const int first = group_index();
  const int end = pass.request.id_count;
  if (first >= end || (first > 0 && keys[first - 1] == keys[first])) {
    return;
  }
  const Key key = keys[first];
  pass.update(pass.tables.holding(key), key, [&](int columns_left) {
    Floats<Rows::columns_per_thread> sum;
    bool has_more = true;
    for (int index = first; has_more; ++index) {
      has_more = index + 1 < end && keys[index + 1] == key;  // first, so that the loads overlap
      const ScaledRow term = pass.term_at(index);
      sum.add(pass.gradient.load(term.element + pass.thread_column(), columns_left), term.scale);
    }
    return sum;
  });
}

}  // namespace

void backward_plain(const Tables& tables, const Request& request, Elements gradient,
                    const Optimizer& optimizer, void* scratch, Stream stream) {
  if (request.id_count == 0) {
    return;
  }
  Workspace workspace(tables, request.id_count, scratch);
  list_keys(tables, request, {}, workspace, stream);
  sort_by_library(tables, request.id_count, workspace, stream);
  with_backward_pass(tables, request, gradient, optimizer, workspace, [&](auto pass) {
    const dim3 block = pass.block();
    using Rows = decltype(pass.rows);
    const bool is_basic = request.starts == nullptr && optimizer.decay == Decay::none;
    gpu::launch(is_basic ? update_each_row<Rows, true> : update_each_row<Rows, false>,
                {grid_for(request.id_count, block), block, 0, stream}, pass);
  });
}

}  // namespace gpubench::tbe
