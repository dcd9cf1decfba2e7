// The tables of the training benchmarks, and their cache.
#pragma once

#include "suites/tbe/lookups.hpp"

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

class Embeddings : public Lookups {
 public:
  // A table that the pass changes is declared as an output.
  Embeddings(Case& c, bool is_updated)
      : Lookups(c, Purpose::training),
        initial{{weight_bits, -1, 1}, workload.weights, workload.cache_type.value_or(Type::f32)},
        case_(c) {
    tables.weights.data = allocate_like_tables([&](Memory memory) {
      return with_type(tables.weights, [&]<class T>(T* /*type*/) -> void* {
        return is_updated ? c.output<T>("tables", layout.elements, memory).data()
                          : c.input<T>("tables", layout.elements, initial, memory).data();
      });
    });
    prepare_requests();
    if (is_cached()) {
      make_cache();
      if (!is_updated) {
        c.allow_caching(tables.weights.data);
      }
    }
    reset();
  }

  bool is_cached() const { return workload.cache_type.has_value(); }

  // Calls allocate(the kind of memory that the tables are in).
  template <class Allocate>
  std::invoke_result_t<Allocate, Memory> allocate_like_tables(const Allocate& allocate) const {
    try {
      return allocate(table_memory());
    } catch (OutOfMemory& shortage) {
      if (!case_.on_host() && table_memory() == Memory::local) {
        shortage.remedy = "--set placement=cached keeps the tables in host memory, behind a cache";
      }
      throw;
    }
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

  // `row_passes` counts how often each row is read or written.
  void report(int row_passes) {
    Lookups::report(row_passes);
    if (case_.call_time() && is_cached() && id_count() > 0) {
      case_.counter("hit_rate", hit_percent(), "%", Better::higher);
    }
  }

  const InitialWeight initial;

 private:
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
  unsigned long long* hits_ = nullptr;
  void* cache_scratch_ = nullptr;
  std::uint32_t step_ = 0;
};

}  // namespace gpubench::tbe
