// Filling the row cache. A thread for each id stamps its hit, or joins its set's list of misses. A
// team then owns a set, with a thread for each way. It takes the smallest keys that missed, so that
// the outcome does not depend on the order of the list.
#include "kernels/tbe/bags.hpp"
#include "kernels/tbe/rows.hpp"
#include "kernels/tbe/tbe.hpp"
#include "kernels/tbe/teams.hpp"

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
  if (team_number() >= bag_count(tables, request)) {
    return;
  }
  const Bag bag(tables, request, team_number());
  float own_hits = 0;
  for (int position = bag.begin + team_member(); position < bag.end; position += team_size()) {
    const Key key = bag.key(position);
    if (const int slot = rows.slot_of(key); slot != no_slot) {
      rows.cache.last_uses[slot] = step;
      ++own_hits;
    } else {
      misses.by_position[position] = {
          key, atomicExch(misses.first_by_set + set_of(rows.cache, key), position)};
    }
  }
  const float bag_hits = team_sum(own_hits);
  if (team_member() == 0) {
    atomicAdd(hits, static_cast<unsigned long long>(bag_hits));
  }
}

// A thread always has the same columns, so it may load a slot right after it has stored from it.
__device__ void move_row(const CachedRows& rows, const Tables& tables, Key key, int from_slot,
                         int to_slot, Rounding rounding) {
  constexpr int n = CachedRows::piece_size;
  const Table& table = tables.holding(key);
  const std::int64_t element = table.element_of(key);
  for (int column = team_member() * n; column < table.dim; column += team_size() * n) {
    rows.store({element, to_slot, 1}, column, rows.load({element, from_slot, 1}, column), rounding);
  }
}

// Leaves the smallest distinct keys of the list in `smallest`, ascending, and Cache::vacant after.
__device__ void gather_misses(const Miss* misses, int first, Key* smallest) {
  const int way = team_member();
  smallest[way] = Cache::vacant;
  for (int position = first; position != end_of_list; position = misses[position].next) {
    const Key key = misses[position].key;
    sync_team();
    const Key own = smallest[way];
    const Key before = way > 0 ? smallest[way - 1] : 0;
    const bool is_new = team_sum(own == key ? 1.0F : 0.0F) == 0;
    sync_team();
    if (is_new && key < own) {
      smallest[way] = max(before, key);
    }
  }
  sync_team();
}

__global__ void admit_misses(CachedRows rows, Tables tables, std::uint32_t step, MissLists misses,
                             Rounding rounding) {
  __shared__ Key missed[block_threads / Cache::ways][Cache::ways];
  __shared__ int ways_by_age[block_threads / Cache::ways][Cache::ways];
  const Cache& cache = rows.cache;
  const int set = team_number();
  if (set >= static_cast<int>(cache.sets) || misses.first_by_set[set] == end_of_list) {
    return;
  }
  const int first_slot = set * Cache::ways;
  const std::uint32_t* const uses = cache.last_uses + first_slot;
  const int own = team_member();
  int older = 0;
  for (int way = 0; way < Cache::ways; ++way) {
    older += uses[way] < uses[own] || (uses[way] == uses[own] && way < own) ? 1 : 0;
  }
  ways_by_age[threadIdx.y][older] = own;
  const auto free_ways = static_cast<int>(team_sum(uses[own] == step ? 0.0F : 1.0F));
  gather_misses(misses.by_position, misses.first_by_set[set], missed[threadIdx.y]);

  for (int i = 0; i < free_ways && missed[threadIdx.y][i] != Cache::vacant; ++i) {
    const int slot = first_slot + ways_by_age[threadIdx.y][i];
    if (const Key evicted = cache.tags[slot]; evicted != Cache::vacant) {
      move_row(rows, tables, evicted, slot, no_slot, rounding);
    }
    move_row(rows, tables, missed[threadIdx.y][i], no_slot, slot, {});
    sync_team();
    if (own == 0) {
      cache.tags[slot] = missed[threadIdx.y][i];
      cache.last_uses[slot] = step;
    }
  }
}

__global__ void write_back(CachedRows rows, Tables tables, Rounding rounding) {
  const int slot = team_number();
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
  look_up<<<blocks_for(bag_count(tables, request), block), block, 0, stream>>>(
      rows, tables, request, step, misses, hits);
  admit_misses<<<blocks_for(static_cast<int>(tables.cache.sets), block), block, 0, stream>>>(
      rows, tables, step, misses, rounding);
  gpu::check_launch("filling the row cache");
}

void flush_cache(const Tables& tables, Rounding rounding, Stream stream) {
  const dim3 block = block_for(Cache::ways);
  const int slots = static_cast<int>(tables.cache.sets) * Cache::ways;
  write_back<<<blocks_for(slots, block), block, 0, stream>>>(CachedRows(tables), tables, rounding);
  gpu::check_launch("flushing the row cache");
}

}  // namespace gpubench::tbe
