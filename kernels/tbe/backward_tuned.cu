// The sorted ids are cut into equal windows, a block to each, so that a hot row is shared by many
// blocks. A run of one key that lies within a window is applied there: one read and one write of
// the row. For a run that spans windows, each leaves a partial sum, and a second launch adds those
// in order. In sorted order, neighbouring words of row-wise Adagrad's state also share DRAM
// accesses.

#include "kernels/tbe/overlap.hpp"
#include "kernels/tbe/tbe.hpp"
#include "kernels/tbe/window.hpp"

namespace gpubench::tbe {
namespace {

// A window has two partial sums: of the run that began in an earlier window, and of the run that
// begins in this one and continues in the next.
template <class Rows>
__device__ float* partial_sum(const BackwardPass<Rows>& pass, int window, bool began_here) {
  const std::int64_t row = 2 * std::int64_t{window} + (began_here ? 1 : 0);
  return pass.workspace.partial_sums + row * pass.tables.largest_stride + pass.thread_column();
}

// Gradient is the gradient's type if it is aligned and of the weights' type. Otherwise it is void,
// and the type is looked up at run time.
template <class Gradient, class Rows>
__device__ auto load_gradient(const BackwardPass<Rows>& pass, const Term& term,
                              [[maybe_unused]] int columns_left) {
  if constexpr (std::is_void_v<Gradient>) {
    return pass.gradient.load(term.element + pass.thread_column(), columns_left);
  } else {
    const auto* first =
        static_cast<const Gradient*>(pass.gradient.elements.data) + pass.thread_column();
    return Pack<Gradient, Rows::columns_per_thread>::load(first + term.element);
  }
}

template <class Gradient, int Depth, class Rows>
__device__ auto sum_terms(const BackwardPass<Rows>& pass, const Term* terms, int begin, int end,
                          int columns_left) {
  Floats<Rows::columns_per_thread> sum;
  load_then_use_range<Depth>(
      begin, end, [&](int i) { return load_gradient<Gradient>(pass, terms[i], columns_left); },
      [&](int i, const auto& columns) { sum.add(columns, terms[i].scale); });
  return sum;
}

// Rows that occur once, Depth at a time.
template <class Gradient, int Depth, class Rows>
__device__ void update_singles(const BackwardPass<Rows>& pass, const Window& window, int first,
                               int count) {
  struct Loaded {
    decltype(pass.rows.load({}, 0)) row;
    decltype(load_gradient<Gradient>(pass, {}, 0)) gradients;
  };
  const auto columns_left_of = [&](int i) {
    return i < count ? window.singles[i].dim - pass.thread_column() : 0;
  };
  load_then_use<Depth>(
      [&](int step) -> Loaded {
        const int columns_left = columns_left_of(first + step);
        if (columns_left <= 0) {
          return {};
        }
        const Single single = window.singles[first + step];
        return {pass.rows.load({single.element, single.slot, 1}, pass.thread_column()),
                load_gradient<Gradient>(pass, window.terms[single.index], columns_left)};
      },
      [&](int step, const Loaded& loaded) {
        if (const int columns_left = columns_left_of(first + step); columns_left > 0) {
          const Single single = window.singles[first + step];
          pass.step({single.element, single.slot, window.terms[single.index].scale}, columns_left,
                    window.rates[single.index], loaded.row, loaded.gradients);
        }
      });
}

// One group updates the run's row, or stores a partial sum. sum_of is as for
// BackwardPass::update().
template <class Rows, class SumOf>
__device__ void finish_run(const BackwardPass<Rows>& pass, const Window& window, Run run,
                           SumOf sum_of) {
  const Key key = window.terms[run.begin].key;
  const Table& table = pass.tables.holding(key);
  if (run.span == RunSpan::within) {
    pass.update(table, key, sum_of);
  } else if (const int columns_left = table.dim - pass.thread_column(); columns_left > 0) {
    store_rounded(partial_sum(pass, static_cast<int>(blockIdx.x), run.span == RunSpan::into_later),
                  sum_of(columns_left));
  }
}

// Each group sums a part of the run, and the last group adds the parts in order.
template <class Gradient, int Depth, class Rows>
__device__ void sum_long_run(const BackwardPass<Rows>& pass, const Window& window, Run run,
                             int number) {
  using Sum = Floats<Rows::columns_per_thread>;
  __shared__ float parts[Rows::columns_per_thread][block_threads];
  const int groups = static_cast<int>(blockDim.y);
  const int group = static_cast<int>(threadIdx.y);
  const int length = divide_up(run.end - run.begin, groups);
  const int begin = run.begin + group * length;
  const int columns_left =
      pass.tables.holding(window.terms[run.begin].key).dim - pass.thread_column();
  const Sum part = sum_terms<Gradient, Depth>(
      pass, window.terms, begin, columns_left > 0 ? min(begin + length, int{run.end}) : begin,
      columns_left);
  if (number > 0) {
    __syncthreads();
  }
  for (int i = 0; i < Rows::columns_per_thread; ++i) {
    parts[i][kernels::flat_thread_index()] = part[i];
  }
  __syncthreads();
  if (group == groups - 1) {
    finish_run(pass, window, run, [&](int /*columns_left*/) {
      Sum sum;
      for (int other = 0; other < groups; ++other) {
        for (int i = 0; i < Rows::columns_per_thread; ++i) {
          sum.values[i] += parts[i][other * group_size() + rank_in_group()];
        }
      }
      return sum;
    });
  }
}

// The bounds limit the registers: to 64 with two blocks, and to 80 with one.
template <class Rows, class Gradient, int Singles, int Depth, int Blocks>
__global__ void __launch_bounds__(Blocks == 1 ? 768 : max_group_size, gpu::resident_blocks(Blocks))
    sum_windows(const BackwardPass<Rows> pass, int window_size) {
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  const Window window(window_size);
  const RunCounts counts = fill_window(pass, window);
  for (int number = 0; number < counts.long_runs; ++number) {
    sum_long_run<Gradient, Depth>(pass, window, window.long_runs[number], number);
  }
  const auto groups = static_cast<int>(blockDim.y);
  const auto group = static_cast<int>(threadIdx.y);
  for (int number = group; number < counts.short_runs; number += groups) {
    const Run run = window.short_runs[number];
    finish_run(pass, window, run, [&](int columns_left) {
      return sum_terms<Gradient, Depth>(pass, window.terms, run.begin, run.end, columns_left);
    });
  }
  // From the other end, since the first groups may have had one run more.
#pragma unroll 1
  for (int first = (groups - 1 - group) * Singles; first < counts.singles;
       first += groups * Singles) {
    update_singles<Gradient, Singles>(pass, window, first, counts.singles);
  }
}

// A group for each window, which finishes the run that begins there and continues in the next. This
// kernel overlaps sum_windows. The keys were sorted before that one, and it does not touch these
// rows, so only the partial sums have to be waited for.
template <class Rows>
__global__ void __launch_bounds__(max_group_size, gpu::resident_blocks(2))
    finish_spanning_runs(const BackwardPass<Rows> pass, int window_size) {
  const Key* const keys = pass.workspace.sorted_keys;
  const int windows = divide_up(pass.request.id_count, window_size);
  const int first_window = group_index();
  if (first_window + 1 >= windows) {
    gpu::wait_for_previous_kernel();  // so that this kernel cannot be the first to end
    return;
  }
  const int next_base = (first_window + 1) * window_size;
  const Key key = keys[next_base];
  if (keys[next_base - 1] != key ||
      (first_window > 0 && keys[next_base - window_size - 1] == key)) {
    return;
  }
  int end = first_window + 1;
  for (int found = group_size(); found == group_size(); end += found) {
    const int window = end + rank_in_group();
    found = static_cast<int>(group_sum(
        window < windows && keys[std::int64_t{window} * window_size] == key ? 1.0F : 0.0F));
  }
  pass.update(pass.tables.holding(key), key, [&](int /*columns_left*/) {
    using Columns = Pack<float, Rows::columns_per_thread>;
    constexpr int depth = 4;
    Floats<Rows::columns_per_thread> sum;
    gpu::wait_for_previous_kernel();
    for (int window = first_window + depth; window < end; ++window) {
      gpu::prefetch(partial_sum(pass, window, false));
    }
    load_then_use_range<depth>(
        first_window, end,
        [&](int window) {
          return Columns::load(partial_sum(pass, window, window == first_window));
        },
        [&](int /*window*/, const Columns& columns) { sum.add(columns, 1); });
    return sum;
  });
}

template <class T>
auto window_kernel(const BackwardPass<DirectRows<T>>& pass) {
  if (!pass.gradient.is_aligned || pass.gradient.elements.type != pass.tables.weights.type) {
    return sum_windows<DirectRows<T>, void, 2, 4, 1>;
  }
  return sum_windows<DirectRows<T>, T, 3, 6, 2>;
}

auto window_kernel(const BackwardPass<CachedRows>& /*pass*/) {
  return sum_windows<CachedRows, void, 2, 4, 1>;
}

}  // namespace

void update_sorted(const Tables& tables, const Request& request, Elements gradient,
                   const Optimizer& optimizer, const Workspace& workspace, Stream stream) {
  with_backward_pass(tables, request, gradient, optimizer, workspace, [&](auto pass) {
    const dim3 block = pass.block();
    const int window_size = window_size_for(tables);
    const int windows = divide_up(request.id_count, window_size);
    gpu::launch_early(window_kernel(pass),
                      {static_cast<unsigned>(windows), block, Window::bytes(window_size), stream},
                      pass, window_size);
    gpu::launch_early(finish_spanning_runs<decltype(pass.rows)>,
                      {grid_for(windows, block), block, 0, stream}, pass, window_size);
  });
}

void backward_tuned(const Tables& tables, const Request& request, Elements gradient,
                    const Optimizer& optimizer, void* scratch, Stream stream) {
  if (request.id_count == 0) {
    return;
  }
  Workspace workspace(tables, request.id_count, scratch);
  list_keys(tables, request, uses_bag_squares(optimizer) ? gradient : Elements{}, workspace,
            stream);
  sort_fastest(tables, request.id_count, workspace, stream);
  update_sorted(tables, request, gradient, optimizer, workspace, stream);
}

}  // namespace gpubench::tbe
