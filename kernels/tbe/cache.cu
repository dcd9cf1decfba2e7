// Filling the row cache. A thread for each id stamps the slot that it hits, or adds the id to its
// set's list of misses. A thread group then owns a set, with a thread for each way. It admits the
// smallest keys that missed, so that the outcome does not depend on the order of the list.
#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/groups.hpp"
#include "kernels/tbe/rows.hpp"
#include "kernels/tbe/tbe.hpp"

namespace gpubench::tbe {
namespace {

constexpr int end_of_list = -1;

struct Miss {
  Key key;
  int next;
};

struct MissLists {
  Miss* by_position;
  int* first_by_set;
};

__global__ void look_up(CachedRows rows, Tables tables, Request request, std::uint32_t step,
                        MissLists misses, unsigned long long* hits) {
  if (group_index() >= bag_count(tables, request)) {
    return;
  }
  const Bag bag(tables, request, group_index());
  float thread_hits = 0;
  for (int position = bag.begin + rank_in_group(); position < bag.end; position += group_size()) {
    const Key key = bag.key(position);
    if (const int slot = rows.slot_of(key); slot != no_slot) {
      rows.cache.last_uses[slot] = step;
      ++thread_hits;
    } else {
      misses.by_position[position] = {
          key, atomicExch(misses.first_by_set + set_of(rows.cache, key), position)};
    }
  }
  const float bag_hits = group_sum(thread_hits);
  if (rank_in_group() == 0) {
    atomicAdd(hits, static_cast<unsigned long long>(bag_hits));
  }
}

// A thread always has the same columns, so it may load a slot right after it has stored from it.
__device__ void move_row(const CachedRows& rows, const Tables& tables, Key key, int from_slot,
                         int to_slot, Rounding rounding) {
  constexpr int n = CachedRows::columns_per_thread;
  const Table& table = tables.holding(key);
  const std::int64_t element = table.element_of(key);
  for (int column = rank_in_group() * n; column < table.dim; column += group_size() * n) {
    rows.store({element, to_slot, 1}, column, rows.load({element, from_slot, 1}, column), rounding);
  }
}

// Leaves the smallest distinct keys of the list in `smallest`, ascending, and Cache::vacant after.
__device__ void gather_misses(const Miss* misses, int first, Key* smallest) {
  const int way = rank_in_group();
  smallest[way] = Cache::vacant;
  for (int position = first; position != end_of_list; position = misses[position].next) {
    const Key key = misses[position].key;
    sync_group();
    const Key current = smallest[way];
    const Key before = way > 0 ? smallest[way - 1] : 0;
    const bool is_new = group_sum(current == key ? 1.0F : 0.0F) == 0;
    sync_group();
    if (is_new && key < current) {
      smallest[way] = max(before, key);
    }
  }
  sync_group();
}

__global__ void admit_misses(CachedRows rows, Tables tables, std::uint32_t step, MissLists misses,
                             Rounding rounding) {
  __shared__ Key missed[block_threads / Cache::ways][Cache::ways];
  __shared__ int ways_by_age[block_threads / Cache::ways][Cache::ways];
  const Cache& cache = rows.cache;
  const int set = group_index();
  if (set >= static_cast<int>(cache.sets) || misses.first_by_set[set] == end_of_list) {
    return;
  }
  const int first_slot = set * Cache::ways;
  const std::uint32_t* const uses = cache.last_uses + first_slot;
  const int thread_way = rank_in_group();
  int older = 0;
  for (int way = 0; way < Cache::ways; ++way) {
    older +=
        uses[way] < uses[thread_way] || (uses[way] == uses[thread_way] && way < thread_way) ? 1 : 0;
  }
  ways_by_age[threadIdx.y][older] = thread_way;
  const auto free_ways = static_cast<int>(group_sum(uses[thread_way] == step ? 0.0F : 1.0F));
  gather_misses(misses.by_position, misses.first_by_set[set], missed[threadIdx.y]);

  for (int i = 0; i < free_ways && missed[threadIdx.y][i] != Cache::vacant; ++i) {
    const int slot = first_slot + ways_by_age[threadIdx.y][i];
    if (const Key evicted = cache.tags[slot]; evicted != Cache::vacant) {
      move_row(rows, tables, evicted, slot, no_slot, rounding);
    }
    move_row(rows, tables, missed[threadIdx.y][i], no_slot, slot, {});
    sync_group();
    if (thread_way == 0) {
      cache.tags[slot] = missed[threadIdx.y][i];
      cache.last_uses[slot] = step;
    }
  }
}

__global__ void write_back(CachedRows rows, Tables tables, Rounding rounding) {
  const int slot = group_index();
  if (slot < static_cast<int>(rows.cache.sets) * Cache::ways &&
      rows.cache.tags[slot] != Cache::vacant) {
    move_row(rows, tables, rows.cache.tags[slot], slot, no_slot, rounding);
  }
}

void set_words(void* words, int byte, std::size_t count, Stream stream) {
  gpu::check(GPUBENCH_API(MemsetAsync)(words, byte, 4 * count, stream),
             "clearing part of the row cache");
}

}  // namespace

std::size_t cache_scratch_bytes(const Cache& cache, int id_count) {
  return sizeof(Miss) * id_count + sizeof(int) * cache.sets;
}

void clear_cache(const Cache& cache, Stream stream) {
  set_words(cache.tags, 0xff, std::size_t{cache.sets} * Cache::ways, stream);
  set_words(cache.last_uses, 0, std::size_t{cache.sets} * Cache::ways, stream);
}

void fill_cache(const Tables& tables, const Request& request, std::uint32_t step, Rounding rounding,
                unsigned long long* hits, void* scratch, Stream stream) {
  auto* const by_position = static_cast<Miss*>(scratch);
  const MissLists misses{by_position, reinterpret_cast<int*>(by_position + request.id_count)};
  const CachedRows rows(tables);
  const dim3 block = block_for(Cache::ways);
  set_words(misses.first_by_set, 0xff, tables.cache.sets, stream);
  gpu::launch(look_up, {grid_for(bag_count(tables, request), block), block, 0, stream}, rows,
              tables, request, step, misses, hits);
  gpu::launch(admit_misses,
              {grid_for(static_cast<int>(tables.cache.sets), block), block, 0, stream}, rows,
              tables, step, misses, rounding);
  gpu::check_launch("filling the row cache");
}

void flush_cache(const Tables& tables, Rounding rounding, Stream stream) {
  const dim3 block = block_for(Cache::ways);
  const int slots = static_cast<int>(tables.cache.sets) * Cache::ways;
  gpu::launch(write_back, {grid_for(slots, block), block, 0, stream}, CachedRows(tables), tables,
              rounding);
  gpu::check_launch("flushing the row cache");
}

}  // namespace gpubench::tbe
