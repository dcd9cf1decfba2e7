#include "suites/tbe/requests.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include <gpubench/detail/host_threads.hpp>

#include "suites/tbe/distributions.hpp"
#include "suites/tbe/trace.hpp"

namespace gpubench::tbe {
namespace {

using Ids = std::span<std::int64_t>;

// A set of ranks that is quick to make anew for each bag.
class TakenRanks {
 public:
  explicit TakenRanks(std::size_t max_count) : cells_(std::bit_ceil(2 * max_count + 1), -1) {}

  std::int64_t& cell_for(std::int64_t rank) {
    std::size_t cell = RandomBits{0}(rank);
    while (cells_[cell &= cells_.size() - 1] >= 0 && cells_[cell] != rank) {
      ++cell;
    }
    return cells_[cell];
  }

 private:
  std::vector<std::int64_t> cells_;
};

// The first distinct ranks drawn from the unbounded Zipf distribution, whose tail wraps around the
// table. Once the hottest ranks are all taken, the distribution starts after them. That changes no
// probability, and keeps a steep one from drawing them over and over.
void draw_zipf(Ids bag, std::int64_t rows, double alpha, const RandomPermutation& id_of_rank,
               RandomStream& random) {
  constexpr double max_rank = 0x1p62;
  TakenRanks taken(bag.size());
  std::int64_t first_free = 0;
  PowerLaw distribution(1, alpha, max_rank);
  for (std::size_t found = 0; found < bag.size();) {
    const auto rank = static_cast<std::int64_t>((first_free + distribution(random)) % rows);
    if (std::exchange(taken.cell_for(rank), rank) == rank) {
      continue;
    }
    bag[found++] = rank;
    if (rank == first_free) {
      while (taken.cell_for(first_free) == first_free) {
        ++first_free;
      }
      distribution = PowerLaw(static_cast<double>(first_free + 1), alpha, max_rank);
    }
  }
  std::ranges::sort(bag);
  std::ranges::transform(bag, bag.begin(), id_of_rank);
}

void draw_uniform(Ids bag, std::int64_t rows, RandomStream& random) {
  std::ranges::generate(bag, [&] { return random.below(rows); });
  std::ranges::sort(bag);
}

void draw_power(Ids bag, std::int64_t rows, const RequestConfig& config, RandomStream& random) {
  const std::int64_t hitters = std::ssize(config.hitters);
  const PowerLaw distribution(config.q + static_cast<double>(hitters), config.s,
                              static_cast<double>(rows - hitters));
  for (std::int64_t& id : bag) {
    double left = random.fraction();
    for (id = 0; id < hitters && left >= config.hitters[id]; ++id) {
      left -= config.hitters[id];
    }
    id += id == hitters ? static_cast<std::int64_t>(distribution(random)) : 0;
  }
}

// Moves a repeated id, with probability 0.6, to just after its previous copy.
void cluster_repeats(Ids ids, RandomStream random) {
  std::vector<std::pair<std::int64_t, std::int64_t>> pairs;
  pairs.reserve(ids.size());
  for (const std::int64_t id : ids) {
    pairs.emplace_back(id, std::ssize(pairs));
  }
  std::ranges::sort(pairs);
  for (std::size_t i = 1; i < pairs.size(); ++i) {
    if (pairs[i].first == pairs[i - 1].first && random.fraction() < 0.6) {
      pairs[i].second = pairs[i - 1].second;
    }
  }
  std::ranges::sort(pairs, {}, [](const auto& pair) { return pair.second; });
  std::ranges::transform(pairs, ids.begin(), [](const auto& pair) { return pair.first; });
}

// Each use of the seed has a stream of its own.
enum Use { bag_lengths, rank_map, first_request };

}  // namespace

RequestSource::RequestSource(RequestConfig config, std::vector<Table> tables, RandomBits bits)
    : config_(std::move(config)), tables_(std::move(tables)), bits_(bits) {
  if (config_.trace.empty()) {
    draw_offsets();
  } else {
    Trace trace = read_trace(config_.trace, tables_);
    bags_ = std::move(trace.bags);
    ids_ = std::move(trace.ids);
  }
}

void RequestSource::draw_offsets() {
  RandomStream random(bits_(bag_lengths));
  bags_ = {{0}, {0}};
  for (std::int64_t table = 0; table < std::ssize(tables_); ++table) {
    const std::int64_t usual = config_.bag[table];
    const double spread = config_.bag_spread[table];
    const Normal normal{
        {bits_(bag_lengths)}, static_cast<float>(usual), static_cast<float>(spread)};
    const std::int64_t first = bags_.first_of_table.back();
    for (std::int64_t bag = first; bag < first + config_.batch[table]; ++bag) {
      const std::int64_t length = config_.lengths == Lengths::normal
                                      ? static_cast<std::int64_t>(std::max(normal(bag), 0.0F))
                                      : usual + random.below(static_cast<std::int64_t>(spread) + 1);
      bags_.offsets.push_back(bags_.offsets.back() + length);
    }
    bags_.first_of_table.push_back(first + config_.batch[table]);
  }
}

void RequestSource::draw_bags(RandomBits keys) {
  constexpr std::int64_t cost_of_a_draw = 64;
  const Int64s& offsets = bags_.offsets;
  const Int64s& firsts = bags_.first_of_table;
  split_over_threads(
      firsts.back(), cost_of_a_draw * (offsets.back() / firsts.back() + 1),
      [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t number = first; number < end; ++number) {
          const Ids bag(ids_.data() + offsets[number], ids_.data() + offsets[number + 1]);
          const std::int64_t table = std::ranges::upper_bound(firsts, number) - firsts.begin() - 1;
          const std::int64_t rows = kept_rows(tables_[table].rows, config_.pruning);
          RandomStream random(keys(number));
          if (config_.distribution == IdDistribution::power) {
            draw_power(bag, rows, config_, random);
          } else if (const double alpha = config_.alpha[table]; alpha > 1) {
            draw_zipf(bag, rows, alpha, RandomPermutation(rows, {bits_(rank_map)}), random);
          } else {
            draw_uniform(bag, rows, random);
          }
        }
      });
}

const Int64s& RequestSource::next_ids() {
  if (!config_.trace.empty()) {
    return ids_;
  }
  const RandomBits keys{bits_(first_request + made_++)};
  const Int64s earlier = std::exchange(ids_, Int64s(bags_.offsets.back()));
  draw_bags(keys);
  for (std::int64_t table = 0; table < std::ssize(tables_); ++table) {
    const std::int64_t begin = bags_.first_id(table);
    const std::int64_t end = bags_.first_id(table + 1);
    if (config_.distribution == IdDistribution::power) {
      cluster_repeats({ids_.data() + begin, ids_.data() + end}, RandomStream(keys(-2 * table - 2)));
    }
    // Exactly this many positions, all equally likely.
    auto to_reuse =
        earlier.empty()
            ? 0
            : static_cast<std::int64_t>(static_cast<double>(end - begin) * config_.reuse);
    RandomStream random(keys(-2 * table - 3));
    for (std::int64_t position = begin; to_reuse > 0; ++position) {
      if (random.below(end - position) < to_reuse) {
        ids_[position] = earlier[position];
        --to_reuse;
      }
    }
  }
  return ids_;
}

Int64s count_distinct(const Layout& layout, const Bags& bags, const Int64s& ids) {
  std::vector<bool> seen(std::size_t{layout.each.back().first_key} + layout.each.back().rows);
  Int64s distinct(layout.each.size());
  for_each_id(bags, [&](std::int64_t table, std::int64_t /*bag*/, std::int64_t position) {
    if (auto mark = seen[layout.each[table].first_key + ids[position]]; !mark) {
      mark = true;
      distinct[table] += layout.row_of(table, ids[position]) == pruned ? 0 : 1;
    }
  });
  return distinct;
}

}  // namespace gpubench::tbe
