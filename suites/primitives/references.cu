#include <numeric>

#include <gpubench/detail/integers.hpp>
#include <gpubench/parallel.hpp>

#include "suites/primitives/bounds.hpp"
#include "suites/primitives/references.hpp"

namespace gpubench::primitives::suite::reference {
namespace {

constexpr std::int64_t none = -1;

struct Smallest {
  template <class T>
  GPUBENCH_HOST_DEVICE T operator()(T a, T b) const {
    return b < a ? b : a;
  }
};

std::int64_t first_with_ordinal(Place place, Column items, Ordinal ordinal) {
  const auto position = [=]
      GPUBENCH_HOST_DEVICE(std::int64_t i) { return items[i] == ordinal ? i : items.size(); };
  return fold(place, items.size(), items.size(), position, Smallest{});
}

// Those of pick(0), ..., pick(n - 1) that are not `none`. One thread counts each chunk, the host
// adds up the counts, and the thread goes over its chunk again.
template <class Pick>
Picks listed(Place place, std::int64_t n, Pick pick) {
  constexpr std::int64_t chunk = 1024;
  const Temporary<std::int64_t> counts(place, divide_up(n, chunk));
  const Buffer<std::int64_t> starts = counts.buffer();
  const auto count_chunk = [=] GPUBENCH_HOST_DEVICE(std::int64_t s) {
    std::int64_t count = 0;
    for (std::int64_t i = s * chunk; i < n && i < (s + 1) * chunk; ++i) {
      count += pick(i) == none ? 0 : 1;
    }
    starts[s] = count;
  };
  for_each(place, starts.size(), count_chunk, chunk);

  std::vector<std::int64_t> sums(starts.size() + 1);
  copy_and_wait(place, sums.data() + 1, starts.data(), starts.bytes());
  std::partial_sum(sums.begin(), sums.end(), sums.begin());
  copy_and_wait(place, starts.data(), sums.data(), starts.bytes());

  Picks picks(place, sums.back());
  const Buffer<std::int64_t> list = picks.buffer();
  const auto list_chunk = [=] GPUBENCH_HOST_DEVICE(std::int64_t s) {
    std::int64_t next = starts[s];
    for (std::int64_t i = s * chunk; i < n && i < (s + 1) * chunk; ++i) {
      if (const std::int64_t position = pick(i); position != none) {
        list[next++] = position;
      }
    }
  };
  for_each(place, starts.size(), list_chunk, chunk);
  return picks;
}

Picks on_one_side(Place place, Column items, std::int64_t threshold, bool wants_below) {
  return listed(place, items.size(), [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return (static_cast<std::int64_t>(items.number(i)) < threshold) == wants_below ? i : none;
  });
}

// The r-th of several equal keys in one range is matched by the r-th such key in the other.
GPUBENCH_HOST_DEVICE bool is_matched(const Column& range, std::int64_t i, const Column& other) {
  const Ordinal ordinal = range[i];
  const std::int64_t rank = i - bound_of(range, ordinal, Bound::lower);
  const std::int64_t partner = bound_of(other, ordinal, Bound::lower) + rank;
  return partner < other.size() && other[partner] == ordinal;
}

GPUBENCH_HOST_DEVICE bool is_kept(Combination combination, bool is_of_first, bool has_match) {
  switch (combination) {
    case Combination::merge:
      return true;
    case Combination::set_union:
      return is_of_first || !has_match;
    case Combination::intersection:
      return is_of_first && has_match;
    case Combination::difference:
      return is_of_first && !has_match;
    default:
      return !has_match;
  }
}

}  // namespace

std::int64_t sum_of_products(Place place, Column a, Column b, Column c) {
  const auto product = [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return a.number(i) * (b.size() > 0 ? b.number(i) : 1) * (c.size() > 0 ? c.number(i) : 1);
  };
  return static_cast<std::int64_t>(fold(place, a.size(), std::uint64_t{0}, product, Sum{}));
}

std::int64_t first_smallest(Place place, Column items) {
  constexpr auto largest = static_cast<Ordinal>(~__uint128_t{0} >> 1);
  const auto ordinal = [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return items[i]; };
  return first_with_ordinal(place, items, fold(place, items.size(), largest, ordinal, Smallest{}));
}

std::int64_t first_equal(Place place, Column items, std::int64_t number) {
  return first_with_ordinal(place, items, items.ordinal_of(number));
}

std::int64_t first_difference(Place place, Column a, Column b) {
  const auto position = [=]
      GPUBENCH_HOST_DEVICE(std::int64_t i) { return a[i] == b[i] ? a.size() : i; };
  return fold(place, a.size(), a.size(), position, Smallest{});
}

Picks below(Place place, Column items, std::int64_t threshold) {
  return on_one_side(place, items, threshold, true);
}

Picks not_below(Place place, Column items, std::int64_t threshold) {
  return on_one_side(place, items, threshold, false);
}

Picks run_heads(Place place, Column keys) {
  return listed(place, keys.size(), [=] GPUBENCH_HOST_DEVICE(std::int64_t i) {
    return i == 0 || keys[i] != keys[i - 1] ? i : none;
  });
}

// Every combination is the stable merge with some items left out.
Picks combined(Place place, Column keys, std::int64_t split, Combination combination) {
  const Column first = keys.part(0, split);
  const Column second = keys.part(split, keys.size() - split);
  const Temporary<std::int64_t> positions(place, keys.size());
  const Buffer<std::int64_t> merged = positions.buffer();
  // Ranges that a faulty library left unsorted must fail a check, and not leave gaps to be read.
  set_bytes(place, merged.data(), 0xff, merged.bytes());
  for_each(place, keys.size(), [=] GPUBENCH_HOST_DEVICE(std::int64_t position) {
    const bool is_of_first = position < split;
    const Column range = is_of_first ? first : second;
    const Column other = is_of_first ? second : first;
    const std::int64_t i = is_of_first ? position : position - split;
    if (is_kept(combination, is_of_first, is_matched(range, i, other))) {
      merged[i + bound_of(other, range[i], is_of_first ? Bound::lower : Bound::upper)] = position;
    }
  });
  return listed(place, keys.size(), [=] GPUBENCH_HOST_DEVICE(std::int64_t i) { return merged[i]; });
}

}  // namespace gpubench::primitives::suite::reference
