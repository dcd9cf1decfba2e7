// What both passes set up: the tables, the cache, the requests, and the figures they report.
#pragma once

#include <gpubench/gpubench.hpp>

#include "kernels/tbe/arithmetic.hpp"
#include "kernels/tbe/host.hpp"
#include "kernels/tbe/tbe.hpp"
#include "suites/tbe/request_pool.hpp"

namespace gpubench::tbe {

GPUBENCH_HOST_DEVICE inline float rounded_to(Type type, float value) {
  if (type == Type::f32) {
    return value;
  }
  return type == Type::f16 ? convert<float>(convert<f16>(value))
                           : convert<float>(convert<bf16>(value));
}

// Exact in the table's type and in the cache's, so that a row is the same wherever it is held.
struct InitialWeight {
  Uniform uniform;
  Type table;
  Type cache;

  GPUBENCH_HOST_DEVICE float operator()(std::int64_t element) const {
    return rounded_to(cache, rounded_to(table, uniform(element)));
  }
};

inline void split_rows(std::int64_t count,
                       const std::function<void(std::int64_t, std::int64_t)>& work) {
  constexpr std::int64_t typical_row_cost = 256;
  split_over_threads(count, typical_row_cost, work);
}

class Embeddings {
 public:
  // A table that the pass changes is declared as an output.
  Embeddings(Case& c, bool is_updated)
      : workload(workload_of([&](std::string_view axis) -> const Value& { return c.value(axis); })),
        layout(layout_of(workload, c.random_bits())),
        initial{c.uniform(-1, 1), workload.weights, workload.cache_type.value_or(Type::f32)},
        id_weight(c.normal(0, 1)),
        tables(layout.tables),
        pool(c.memo<RequestPool>("")),
        case_(c) {
    make_tables(is_updated);
    pool.prepare(c.place(), workload, layout, c.random_bits());
    c.rotate_through(pool.size());
    if (workload.weighted) {
      id_weights_ = c.input<float>("weights of ids", id_count(), id_weight).data();
    }
    if (workload.checks_bounds) {
      bad_ids_ = c.scratch<std::uint32_t>(1).data();
    }
    if (is_cached()) {
      make_cache();
      if (!is_updated) {
        c.allow_caching(tables.weights.data);
      }
    }
    reset();
    if (c.text("timing") == "fbgemm") {
      c.sampling({.warmup = 50, .iters = 400});
    }
  }

  bool is_cached() const { return workload.cache_type.has_value(); }

  // Calls allocate(the kind of memory that the tables are in).
  auto allocate_like_tables(const auto& allocate) const {
    const bool is_local = workload.placement == Placement::device;
    try {
      return allocate(is_local ? Memory::local : Memory::pinned);
    } catch (OutOfMemory& shortage) {
      if (!case_.on_host() && is_local) {
        shortage.remedy = "--set placement=cached keeps the tables in host memory, behind a cache";
      }
      throw;
    }
  }

  int id_count() const { return pool.request(0).id_count; }

  // Of the output, or of the gradient.
  std::int64_t dense_size() const {
    return workload.pooling == Pooling::none
               ? std::int64_t{id_count()} * workload.dim
               : std::int64_t{pool.request(0).batch} * tables.total_dim;
  }

  Request request(std::int64_t turn) const {
    Request request = pool.request(turn);
    request.weights = id_weights_;
    request.pooling = workload.pooling;
    request.bad_ids = bad_ids_;
    return request;
  }

  void reset() const {
    with_type(tables.weights, [&]<class T>(T* weights) {
      fill(case_.place(), Buffer<T>(weights, layout.elements), initial);
    });
    if constexpr (built_for_gpu) {
      if (is_cached()) {
        clear_cache(tables.cache, case_.place().stream);
      }
    }
  }

  void load_cache([[maybe_unused]] std::int64_t turn, [[maybe_unused]] Rounding rounding) {
    if constexpr (built_for_gpu) {
      if (is_cached()) {
        fill_cache(tables, request(turn), ++step_, rounding, hits_, cache_scratch_,
                   case_.place().stream);
      }
    }
  }

  // `row_passes` is 1 for reading each distinct row, and 2 for writing it too.
  Work work(int row_passes) const {
    const std::int64_t request_bytes =
        (workload.wide_ids ? 8 : 4) * (id_count() + std::ssize(pool.offsets())) +
        (workload.weighted ? 4 : 0) * std::int64_t{id_count()};
    const std::int64_t row_bytes = pool.distinct().elements * bytes_of(workload.weights);
    const std::int64_t dense_bytes = dense_size() * bytes_of(workload.output);
    Work work{.read = request_bytes, .items = id_count()};
    (row_passes == 1 ? work.written : work.read) += dense_bytes;
    if (workload.placement == Placement::host && !case_.on_host()) {
      work.transferred = row_passes * row_bytes;
    } else {
      work.read += row_bytes;
      work.written += (row_passes - 1) * row_bytes;
    }
    return work;
  }

  void report(int row_passes) {
    case_.counter("distinct_rows", static_cast<double>(pool.distinct().rows), "", Better::neither);
    const auto time = case_.call_time();
    if (!time) {
      return;
    }
    const bool by_mean = case_.text("timing") == "fbgemm";
    if (by_mean) {
      case_.counter("mean", time->mean_us, "µs", Better::neither);
    }
    const double time_us = by_mean ? time->mean_us : time->median_us;
    if (time_us > 0) {
      case_.counter("nominal", row_passes * nominal_bytes() / time_us / 1e3, "GB/s",
                    Better::neither);
    }
    if (is_cached() && id_count() > 0) {
      case_.counter("hit_rate", hit_percent(), "%", Better::higher);
    }
  }

  const Workload workload;
  const Layout layout;
  const InitialWeight initial;
  const Normal id_weight;
  Tables tables;
  RequestPool& pool;

 private:
  void make_tables(bool is_updated) {
    descriptions_ = uploaded(case_.place(), layout.each);
    tables.each = static_cast<const Table*>(descriptions_.get());
    tables.weights.data = allocate_like_tables([&](Memory memory) {
      return with_type(tables.weights, [&]<class T>(T* /*type*/) -> void* {
        return is_updated ? case_.output<T>("tables", layout.elements, memory).data()
                          : case_.input<T>("tables", layout.elements, initial, memory).data();
      });
    });
  }

  void make_cache() {
    Cache& cache = tables.cache;
    const std::int64_t slots = std::int64_t{cache.sets} * Cache::ways;
    try {
      cache.rows.data =
          case_.scratch(slots * tables.largest_stride * bytes_of(cache.rows.type)).data();
    } catch (OutOfMemory& shortage) {
      shortage.remedy = "lower cache_load, or set cache_dtype=f16";
      throw;
    }
    cache.tags = case_.scratch<Key>(slots).data();
    cache.last_uses = case_.scratch<std::uint32_t>(slots).data();
    hits_ = case_.scratch<unsigned long long>(1).data();
    if constexpr (built_for_gpu) {
      cache_scratch_ =
          case_.scratch(static_cast<std::int64_t>(cache_scratch_bytes(cache, id_count()))).data();
    }
  }

  // FBGEMM's figure, in which a row counts each time that it occurs.
  double nominal_bytes() const {
    const std::int64_t batch = pool.request(0).batch;
    std::int64_t elements = 0;
    for (std::int64_t t = 0; t < tables.count; ++t) {
      elements +=
          (pool.offsets()[(t + 1) * batch] - pool.offsets()[t * batch]) * layout.each[t].dim;
    }
    return static_cast<double>(elements * bytes_of(workload.weights) +
                               dense_size() * bytes_of(workload.output));
  }

  // Over one rotation, after another that undoes what the last check did to the cache.
  double hit_percent() {
    for (std::int64_t call = 0; call < 2 * pool.size(); ++call) {
      if (call == pool.size()) {
        set_bytes(case_.place(), hits_, 0, sizeof *hits_);
      }
      load_cache(call % pool.size(), {});
    }
    unsigned long long hits = 0;
    copy_and_wait(case_.place(), &hits, hits_, sizeof hits);
    return 100 * static_cast<double>(hits) / static_cast<double>(pool.size() * id_count());
  }

  Case& case_;
  Allocation descriptions_;
  const float* id_weights_ = nullptr;
  std::uint32_t* bad_ids_ = nullptr;
  unsigned long long* hits_ = nullptr;
  void* cache_scratch_ = nullptr;
  std::uint32_t step_ = 0;
};

}  // namespace gpubench::tbe
