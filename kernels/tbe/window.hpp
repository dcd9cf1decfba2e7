// A block's window of the sorted ids, in shared memory, with its runs of equal keys listed by kind.
// The lists are in no fixed order, which changes no result: the runs are independent.
#pragma once

#include "kernels/tbe/update.hpp"

namespace gpubench::tbe {

// From this length on, a block's groups sum a run together.
inline constexpr int long_run = 24;

// One id's contribution to its row's gradient.
struct alignas(16) Term {
  std::int64_t element;  // of the gradient
  float scale;
  Key key;
};

// A row that occurs only once in the request.
struct alignas(16) Single {
  std::int64_t element;  // of the row
  int slot;
  short dim;
  short index;  // in the window
};

// Whether a run lies within the window, began in an earlier one, or else continues in a later one.
enum class RunSpan : short { within, from_earlier, into_later };

// Consecutive ids with the same key.
struct Run {
  short begin;
  short end;
  RunSpan span;
};

struct RunCounts {
  int singles;
  int short_runs;
  int long_runs;
};

struct Window {
  int size;
  Term* terms;
  Single* singles;
  float* rates;  // of the singles, by index in the window
  Run* long_runs;
  Run* short_runs;

  __device__ explicit Window(int id_count) : size(id_count) {
#if defined(GPUBENCH_CUDA)  // the kernels were tuned with the schedule that nvcc gives this form
    extern __shared__ uint4 window_memory[];
    terms = reinterpret_cast<Term*>(window_memory);
#else
    terms = gpu::dynamic_shared_memory<Term>();
#endif
    singles = reinterpret_cast<Single*>(terms + size);
    rates = reinterpret_cast<float*>(singles + size);
    long_runs = reinterpret_cast<Run*>(rates + size);
    short_runs = long_runs + size / long_run;
  }

  static std::size_t bytes(int size) {
    return (sizeof(Term) + sizeof(Single) + sizeof(float)) * size +
           sizeof(Run) * (size / long_run + size);
  }
};

__device__ inline int end_of_run(const Term* terms, int first, int count) {
  int last = first;
  for (int beyond = count; beyond - last > 1;) {
    const int middle = (last + beyond) / 2;
    (terms[middle].key == terms[first].key ? last : beyond) = middle;
  }
  return last + 1;
}

// A single row's rate follows from its bag's gradient alone. So row-wise Adagrad's state is written
// as soon as it is read, while L2 still holds the line that it shares with its neighbours.
template <class Rows>
__device__ Single plan_single(const BackwardPass<Rows>& pass, const Window& window, int base,
                              int index) {
  const Term term = window.terms[index];
  const Table& table = pass.tables.holding(term.key);
  window.rates[index] = pass.optimizer.rate;
  if (pass.is_rowwise()) {
    const float squares =
        term.scale * term.scale * pass.workspace.bag_squares[pass.bag_at(base + index)];
    window.rates[index] =
        pass.advance_rowwise_state(term.key, table.dim, pass.state_of(term.key), squares, true);
  }
  return {table.element_of(term.key), pass.rows.slot_of(term.key), static_cast<short>(table.dim),
          static_cast<short>(index)};
}

// Every thread of the block calls this.
template <class Rows>
__device__ RunCounts fill_window(const BackwardPass<Rows>& pass, const Window& window) {
  __shared__ RunCounts counts;
  const int base = static_cast<int>(blockIdx.x) * window.size;
  const int left = pass.request.id_count - base;
  const int count = min(window.size, left);
  const auto threads = static_cast<int>(blockDim.x * blockDim.y);
  const Key* const keys = pass.workspace.sorted_keys + base;
  // With L2 decay, a row's gradient depends on the row.
  const bool plans_singles = pass.optimizer.decay != Decay::l2 &&
                             (!pass.is_rowwise() || pass.workspace.bag_squares != nullptr);
  if (kernels::flat_thread_index() == 0) {
    counts = {};
  }
  for (int i = kernels::flat_thread_index(); i < count; i += threads) {
    const ScaledRow term = pass.term_at(base + i);
    window.terms[i] = {term.element, term.scale, keys[i]};
  }
  const bool first_run_began_earlier = base > 0 && keys[-1] == keys[0];
  const bool last_run_continues = count < left && keys[count] == keys[count - 1];
  __syncthreads();
  for (int i = kernels::flat_thread_index(); i < count; i += threads) {
    const Key key = window.terms[i].key;
    if (i > 0 && window.terms[i - 1].key == key) {
      continue;
    }
    const int end = i + 1 < count && window.terms[i + 1].key == key
                        ? end_of_run(window.terms, i, count)
                        : i + 1;
    const RunSpan at_end =
        end == count && last_run_continues ? RunSpan::into_later : RunSpan::within;
    const Run run{static_cast<short>(i), static_cast<short>(end),
                  i == 0 && first_run_began_earlier ? RunSpan::from_earlier : at_end};
    if (end == i + 1 && run.span == RunSpan::within && plans_singles) {
      window.singles[atomicAdd(&counts.singles, 1)] = plan_single(pass, window, base, i);
    } else if (end - i >= long_run && blockDim.y > 1) {
      window.long_runs[atomicAdd(&counts.long_runs, 1)] = run;
    } else {
      window.short_runs[atomicAdd(&counts.short_runs, 1)] = run;
    }
  }
  __syncthreads();
  return counts;
}

}  // namespace gpubench::tbe
