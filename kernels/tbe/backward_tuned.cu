// The sorted ids are cut into equal windows, a block to each, so that a row in every bag is shared
// by many blocks. A run of one key that lies within a window is updated there: a read and a write
// of the row. Of a run that does not, each window leaves a partial sum, and a second launch adds
// those in order. Sorted order also lets neighbouring words of row-wise Adagrad's state share their
// trips to DRAM.

#include "kernels/tbe/tbe.hpp"
#include "kernels/tbe/window.hpp"

namespace gpubench::tbe {
namespace {

// A window has two: for the run that came into it, and for the run that began in it and goes on.
template <class Rows>
__device__ float* partial_sum(const Pass<Rows>& pass, int window, bool began_here) {
  const std::int64_t row = 2 * std::int64_t{window} + (began_here ? 1 : 0);
  return pass.workspace.partial_sums + row * pass.tables.largest_stride + pass.own_column();
}

// Gradient is the gradient's type where that is the rows' own and its pieces are aligned, else
// void.
template <class Gradient, class Rows>
__device__ auto load_gradient(const Pass<Rows>& pass, const Term& term,
                              [[maybe_unused]] int wanted) {
  if constexpr (std::is_void_v<Gradient>) {
    return pass.gradient.load(term.element + pass.own_column(), wanted);
  } else {
    const auto* own = static_cast<const Gradient*>(pass.gradient.elements.data) + pass.own_column();
    return Packed<Gradient, Rows::piece_size>::load(own + term.element);
  }
}

template <class Gradient, int Depth, class Rows>
__device__ auto sum_terms(const Pass<Rows>& pass, const Term* terms, int begin, int end,
                          int wanted) {
  Floats<Rows::piece_size> sum;
  in_flights<Depth>(
      begin, end, [&](int i) { return load_gradient<Gradient>(pass, terms[i], wanted); },
      [&](int i, const auto& piece) { sum.add(piece, terms[i].scale); });
  return sum;
}

// Rows that occur once, Depth at a time.
template <class Gradient, int Depth, class Rows>
__device__ void update_singles(const Pass<Rows>& pass, const Window& window, int first, int count) {
  struct Loaded {
    decltype(pass.rows.load({}, 0)) row;
    decltype(load_gradient<Gradient>(pass, {}, 0)) slopes;
  };
  const auto wanted_of = [&](int i) {
    return i < count ? window.singles[i].dim - pass.own_column() : 0;
  };
  in_one_flight<Depth>(
      [&](int step) -> Loaded {
        const int wanted = wanted_of(first + step);
        if (wanted <= 0) {
          return {};
        }
        const Single single = window.singles[first + step];
        return {pass.rows.load({single.element, single.slot, 1}, pass.own_column()),
                load_gradient<Gradient>(pass, window.terms[single.place], wanted)};
      },
      [&](int step, const Loaded& loaded) {
        if (wanted_of(first + step) > 0) {
          const Single single = window.singles[first + step];
          pass.step({single.element, single.slot, window.terms[single.place].scale},
                    window.rates[single.place], loaded.row, loaded.slopes);
        }
      });
}

// By one team. sum_of is as for Pass::update().
template <class Rows, class SumOf>
__device__ void settle_run(const Pass<Rows>& pass, const Window& window, Run run, SumOf sum_of) {
  const Key key = window.terms[run.begin].key;
  const Table& table = pass.tables.holding(key);
  if (run.reach == Reach::within) {
    pass.update(table, key, sum_of);
  } else if (const int wanted = table.dim - pass.own_column(); wanted > 0) {
    store_packed(partial_sum(pass, static_cast<int>(blockIdx.x), run.reach == Reach::goes_on),
                 sum_of(wanted));
  }
}

// Each team sums a share, and one of them adds the shares in order.
template <class Gradient, int Depth, class Rows>
__device__ void share_run(const Pass<Rows>& pass, const Window& window, Run run, int number) {
  using Sum = Floats<Rows::piece_size>;
  __shared__ float shares[Rows::piece_size][block_threads];
  const int teams = static_cast<int>(blockDim.y);
  const int team = static_cast<int>(threadIdx.y);
  const int length = divide_up(run.end - run.begin, teams);
  const int begin = run.begin + team * length;
  const int wanted = pass.tables.holding(window.terms[run.begin].key).dim - pass.own_column();
  const Sum own = sum_terms<Gradient, Depth>(
      pass, window.terms, begin, wanted > 0 ? min(begin + length, int{run.end}) : begin, wanted);
  if (number > 0) {
    __syncthreads();
  }
  for (int i = 0; i < Rows::piece_size; ++i) {
    shares[i][block_member()] = own[i];
  }
  __syncthreads();
  if (team == teams - 1) {
    settle_run(pass, window, run, [&](int /*wanted*/) {
      Sum sum;
      for (int other = 0; other < teams; ++other) {
        for (int i = 0; i < Rows::piece_size; ++i) {
          sum.values[i] += shares[i][other * team_size() + team_member()];
        }
      }
      return sum;
    });
  }
}

template <class Rows, class Gradient, int Singles, int Depth, int Blocks>
__global__ void __launch_bounds__(largest_team, gpu::resident_blocks(Blocks))
    sum_windows(const Pass<Rows> pass, int window_size) {
  gpu::wait_for_previous_kernel();
  gpu::let_next_kernel_begin();
  const Window window(window_size);
  const Counts counts = fill_window(pass, window);
  for (int number = 0; number < counts.long_runs; ++number) {
    share_run<Gradient, Depth>(pass, window, window.long_runs[number], number);
  }
  const auto teams = static_cast<int>(blockDim.y);
  const auto team = static_cast<int>(threadIdx.y);
  for (int number = team; number < counts.short_runs; number += teams) {
    const Run run = window.short_runs[number];
    settle_run(pass, window, run, [&](int wanted) {
      return sum_terms<Gradient, Depth>(pass, window.terms, run.begin, run.end, wanted);
    });
  }
  // From the other end, since the first teams may have had a run more.
#pragma unroll 1
  for (int first = (teams - 1 - team) * Singles; first < counts.singles; first += teams * Singles) {
    update_singles<Gradient, Singles>(pass, window, first, counts.singles);
  }
}

// The team of the window in which a run began. The keys were sorted before sum_windows let this
// begin, and that leaves these rows alone, so only the partial sums have to be waited for.
template <class Rows>
__global__ void __launch_bounds__(largest_team, gpu::resident_blocks(2))
    finish_long_runs(const Pass<Rows> pass, int window_size) {
  const Key* const keys = pass.workspace.sorted_keys;
  const int windows = divide_up(pass.request.id_count, window_size);
  const int own = team_number();
  if (own + 1 >= windows) {
    gpu::wait_for_previous_kernel();  // so that this kernel cannot be the first to end
    return;
  }
  const int next_base = (own + 1) * window_size;
  const Key key = keys[next_base];
  if (keys[next_base - 1] != key || (own > 0 && keys[next_base - window_size - 1] == key)) {
    return;
  }
  int end = own + 1;
  for (int found = team_size(); found == team_size(); end += found) {
    const int window = end + team_member();
    found = static_cast<int>(team_sum(
        window < windows && keys[std::int64_t{window} * window_size] == key ? 1.0F : 0.0F));
  }
  pass.update(pass.tables.holding(key), key, [&](int /*wanted*/) {
    using Piece = Packed<float, Rows::piece_size>;
    constexpr int depth = 4;
    Floats<Rows::piece_size> sum;
    gpu::wait_for_previous_kernel();
    for (int window = own + depth; window < end; ++window) {
      gpu::prefetch(partial_sum(pass, window, false));
    }
    in_flights<depth>(
        own, end, [&](int window) { return Piece::load(partial_sum(pass, window, window == own)); },
        [&](int /*window*/, const Piece& piece) { sum.add(piece, 1); });
    return sum;
  });
}

template <class T>
auto window_kernel(const Pass<DirectRows<T>>& pass) {
  if (!pass.gradient.is_aligned || pass.gradient.elements.type != pass.tables.weights.type) {
    return sum_windows<DirectRows<T>, void, 2, 4, 1>;
  }
  return sum_windows<DirectRows<T>, T, 3, 6, 2>;
}

auto window_kernel(const Pass<CachedRows>& /*pass*/) {
  return sum_windows<CachedRows, void, 2, 4, 1>;
}

}  // namespace

void backward_tuned(const Tables& tables, const Request& request, Elements gradient,
                    const Optimizer& optimizer, void* scratch, Stream stream) {
  with_pass(tables, request, gradient, optimizer, scratch, [&](auto pass) {
    const bool wants_squares = optimizer.method == Method::rowwise_adagrad;
    list_keys(tables, request, wants_squares ? gradient : Elements{}, pass.workspace, stream);
    sort_quickest(tables, request.id_count, pass.workspace, stream);
    const dim3 block = pass.block();
    const int window_size = window_for(tables);
    const int windows = divide_up(request.id_count, window_size);
    gpu::launch_early(window_kernel(pass),
                      {static_cast<unsigned>(windows), block, Window::bytes(window_size), stream},
                      pass, window_size);
    gpu::launch_early(finish_long_runs<decltype(pass.rows)>,
                      {blocks_for(windows, block), block, 0, stream}, pass, window_size);
  });
}

}  // namespace gpubench::tbe
