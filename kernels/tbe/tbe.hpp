// Table-batched embeddings on the GPU. Sums are kept in float, and rounded once. Weights must be
// finite: the tuned forward pass may add a row of the bag once more, times zero.
//
// The output, and the gradient, are batch by total_dim; without pooling, id_count by dim; or see
// TableStart. A
// backward pass sums each row's gradients and then updates the row once. It gives the same bits on
// every run, and keeps nothing in its scratch memory between calls.
#pragma once

#include <cstddef>
#include <memory>

#include "model.hpp"

namespace gpubench::tbe {

void forward_plain(const Tables& tables, const Request& request, Elements output, Stream stream);
void forward_tuned(const Tables& tables, const Request& request, Elements output, Stream stream);

// The forward pass over quantised rows. A value is not rounded to f16 before it is summed.
void inference_plain(const QuantisedTables& quantised, const Request& request, Elements output,
                     Stream stream);
void inference_tuned(const QuantisedTables& quantised, const Request& request, Elements output,
                     Stream stream);

// For either backward pass. The memory must be aligned to 256 bytes.
std::size_t backward_scratch_bytes(const Tables& tables, int id_count);

void backward_plain(const Tables& tables, const Request& request, Elements gradient,
                    const Optimizer& optimizer, void* scratch, Stream stream);

void backward_tuned(const Tables& tables, const Request& request, Elements gradient,
                    const Optimizer& optimizer, void* scratch, Stream stream);

// The two tuned passes of one training step. The backward pass's sort needs only the ids, so it
// runs beside the forward pass. The results have the bits of forward_tuned and backward_tuned.
class TunedStep {
 public:
  // `scratch` is as for backward_tuned, and is in use from forward() until backward().
  TunedStep(const Tables& tables, void* scratch);
  ~TunedStep();

  void forward(const Request& request, Elements output, Stream stream);

  // For the last forward()'s request. The gradient need not have existed until now.
  void backward(Elements gradient, const Optimizer& optimizer, Stream stream);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Both passes use a row in the cache if it is there, and else the table's.
std::size_t cache_scratch_bytes(const Cache& cache, int id_count);
void clear_cache(const Cache& cache, Stream stream);

// Brings the request's rows in, as far as their sets have ways that it does not use itself. `step`
// must rise from 1. Adds the count of ids that were there already to `hits`.
void fill_cache(const Tables& tables, const Request& request, std::uint32_t step, Rounding rounding,
                unsigned long long* hits, void* scratch, Stream stream);

// Writes every cached row to its table.
void flush_cache(const Tables& tables, Rounding rounding, Stream stream);

}  // namespace gpubench::tbe
