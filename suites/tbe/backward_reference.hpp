// One step of the optimizer from the initial weights and state, element by element.
#pragma once

#include <algorithm>

#include "suites/tbe/embeddings.hpp"
#include "suites/tbe/reference.hpp"

namespace gpubench::tbe::reference {

inline constexpr int untouched = -1;

// One distinct row's terms.
struct Run {
  int begin;
  int end;
  int dim;
  Key key;
  std::int64_t first_element;
};

struct AnyElement {
  Elements elements;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    return with_type(elements, [&](const auto* data) { return convert<double>(data[i]); });
  }
};

struct Step {
  const Table* tables;
  int table_count;
  const int* run_of_key;
  const Run* runs;
  const Term* terms;
  const Estimate* squares;  // of each run's gradient, summed
  AnyElement gradient;
  InitialWeight weight;
  Uniform initial_state;
  Optimizer optimizer;

  struct Location {
    int run;
    std::int64_t column;
  };

  // Padding belongs to no run.
  GPUBENCH_HOST_DEVICE Location location_of(std::int64_t element) const {
    const Table& table = *table_at(tables, table_count, element, &Table::first_element);
    const std::int64_t row = (element - table.first_element) / table.stride;
    const std::int64_t column = element - table.first_element - row * table.stride;
    return {column < table.dim ? run_of_key[table.first_key + row] : untouched, column};
  }

  GPUBENCH_HOST_DEVICE Estimate summed_gradient(Location location) const {
    const Run& run = runs[location.run];
    if (location.column >= run.dim) {
      return {};
    }
    const Estimate sum = sum_of(terms + run.begin, terms + run.end, location.column, gradient);
    if (optimizer.decay != Decay::l2) {
      return sum;
    }
    const double penalty =
        double{optimizer.weight_decay} * weight(run.first_element + location.column);
    return {sum.value + penalty, sum.error_bound + 0x1p-23 * (fabs(sum.value) + fabs(penalty))};
  }

  GPUBENCH_HOST_DEVICE static Estimate squared(Estimate x) {
    return {x.value * x.value, (2 * fabs(x.value) + x.error_bound) * x.error_bound};
  }

  GPUBENCH_HOST_DEVICE Estimate updated_state(std::int64_t index, Estimate growth,
                                              int divisor) const {
    const double state = initial_state(index) + growth.value / divisor;
    return {state, growth.error_bound / divisor + 0x1p-20 * state};
  }

  GPUBENCH_HOST_DEVICE Estimate row_state(int run) const {
    return updated_state(runs[run].key, squares[run], runs[run].dim);
  }

  GPUBENCH_HOST_DEVICE Estimate updated(std::int64_t element, Location location) const {
    const Estimate g = summed_gradient(location);
    double rate = optimizer.rate;
    double rate_error = 0x1p-21;
    if (optimizer.method != Method::sgd) {
      const Estimate state = optimizer.method == Method::adagrad
                                 ? updated_state(element, squared(g), 1)
                                 : row_state(location.run);
      rate /= sqrt(state.value) + optimizer.epsilon;
      rate_error += state.error_bound / state.value;
    }
    Estimate kept{weight(element), 0};
    if (optimizer.decay == Decay::decoupled) {
      kept = {kept.value * (1 - double{optimizer.rate} * optimizer.weight_decay),
              0x1p-22 * fabs(kept.value)};
    }
    return {kept.value - rate * g.value,
            kept.error_bound + rate * (g.error_bound + fabs(g.value) * rate_error)};
  }
};

struct SquaredGradient {
  Step step;

  GPUBENCH_HOST_DEVICE Estimate operator()(std::int64_t run, std::int64_t column) const {
    return Step::squared(step.summed_gradient({static_cast<int>(run), column}));
  }
};

struct AddEstimates {
  GPUBENCH_HOST_DEVICE Estimate operator()(Estimate a, Estimate b) const {
    return {a.value + b.value, a.error_bound + b.error_bound};
  }
};

// Touched elements have a tolerance and the others none, so each check skips the other kind.
template <class T>
struct ExpectedWeight {
  Step step;
  Buffer<T> weights;
  bool of_touched;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    const Step::Location location = step.location_of(i);
    const auto got = convert<double>(weights[i]);
    if (of_touched != (location.run != untouched)) {
      return got;
    }
    return of_touched ? step.updated(i, location).nearest_to(got) : step.weight(i);
  }
};

struct ExpectedState {
  Step step;

  GPUBENCH_HOST_DEVICE double operator()(std::int64_t i) const {
    const bool is_rowwise = step.optimizer.method == Method::rowwise_adagrad;
    const Step::Location location =
        is_rowwise ? Step::Location{step.run_of_key[i], 0} : step.location_of(i);
    if (location.run == untouched) {
      return step.initial_state(i);
    }
    const Estimate state =
        is_rowwise ? step.row_state(location.run)
                   : step.updated_state(i, Step::squared(step.summed_gradient(location)), 1);
    return state.nearest_to(step.optimizer.state[i]);
  }
};

struct IndexRun {
  const Run* runs;
  int* run_of_key;

  GPUBENCH_HOST_DEVICE void operator()(std::int64_t run) const {
    run_of_key[runs[run].key] = static_cast<int>(run);
  }
};

// Owns what a Step for one request points to.
class BackwardReference {
 public:
  BackwardReference(Place place, const Embeddings& embeddings, std::int64_t turn, Elements gradient,
                    const Optimizer& optimizer, Uniform initial_state)
      : run_of_key_(place, embeddings.tables.total_rows) {
    const std::int64_t run_count = group_terms(place, embeddings, turn);
    const Buffer<int> run_of_key = run_of_key_.buffer();
    const Buffer<Estimate> squares = squares_.emplace(place, run_count).buffer();
    step_ = {embeddings.tables.each,
             embeddings.tables.count,
             run_of_key.data(),
             static_cast<const Run*>(runs_.get()),
             static_cast<const Term*>(terms_.get()),
             squares.data(),
             {gradient},
             embeddings.initial,
             initial_state,
             optimizer};
    set_bytes(place, run_of_key.data(), 0xff, run_of_key.bytes());
    for_each(place, run_count, IndexRun{step_.runs, run_of_key.data()});
    fold_rows(place, squares, embeddings.tables.largest_stride, Estimate{}, SquaredGradient{step_},
              AddEstimates{});
  }

  const Step& step() const { return step_; }

 private:
  std::int64_t group_terms(Place place, const Embeddings& embeddings, std::int64_t turn) {
    struct Occurrence {
      Key key;
      Term term;
    };
    const Int64s ids = embeddings.pool.ids_on_host(turn);
    const std::vector<double> scales = scales_of(embeddings, place);
    const std::vector<Table>& tables = embeddings.layout.each;
    const Bags& bags = embeddings.pool.bags();
    std::vector<Occurrence> occurrences(ids.size());
    for_each_id(bags, [&](std::int64_t t, std::int64_t bag, std::int64_t position) {
      const Table& table = tables[t];
      const std::int64_t sample = bag - bags.first_of_table[t];
      std::int64_t element = sample * embeddings.tables.total_dim + table.first_column;
      if (embeddings.workload.pooling == Pooling::none) {
        element = position * table.dim;
      } else if (embeddings.workload.has_batch_per_table) {
        element = embeddings.starts()[t].output_element + sample * table.dim;
      }
      occurrences[position] = {static_cast<Key>(table.first_key + ids[position]),
                               {element, scales[position], static_cast<int>(t)}};
    });
    std::stable_sort(occurrences.begin(), occurrences.end(),
                     [](auto& a, auto& b) { return a.key < b.key; });
    std::vector<Term> terms;
    std::vector<Run> runs;
    for (const auto& [key, term] : occurrences) {
      if (runs.empty() || runs.back().key != key) {
        const Table& table = tables[term.table];
        runs.push_back({static_cast<int>(terms.size()), 0, table.dim, key,
                        table.first_element + std::int64_t{key - table.first_key} * table.stride});
      }
      terms.push_back(term);
      runs.back().end = static_cast<int>(terms.size());
    }
    for (const Run& run : runs) {
      mark_repeats({terms.data() + run.begin, terms.data() + run.end});
    }
    terms_ = uploaded(place, terms);
    runs_ = uploaded(place, runs);
    return std::ssize(runs);
  }

  Temporary<int> run_of_key_;
  std::optional<Temporary<Estimate>> squares_;
  Allocation terms_;
  Allocation runs_;
  Step step_{};
};

}  // namespace gpubench::tbe::reference
