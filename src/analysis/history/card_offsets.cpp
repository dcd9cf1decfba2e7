// Both fits are to the differences between neighbours, of which a step spoils only one. They have
// the least absolute error, which repeated weighted least squares approach.
#include "src/analysis/history/card_offsets.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace gpubench {
namespace {

constexpr int reweightings = 10;

// Errors within the noise count by their squares, which wastes less of the data.
double weight_of_error(double error, double deviation) {
  return 1 / std::max(std::abs(error), deviation);
}

// Two neighbours from different cards.
struct CardChange {
  std::size_t from;
  std::size_t to;
  double difference;
  double weight = 1;
};

double dot_product(const std::vector<double>& a, const std::vector<double>& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The weighted least squares, by conjugate gradients. `pulls` draw each offset towards zero.
std::vector<double> solve_offsets(const std::vector<CardChange>& changes,
                                  const std::vector<double>& pulls) {
  constexpr int max_iterations = 50;
  const std::size_t count = pulls.size();
  std::vector<double> offsets(count);
  std::vector<double> residual(count);
  for (const CardChange& change : changes) {
    residual[change.to] += change.weight * change.difference;
    residual[change.from] -= change.weight * change.difference;
  }
  std::vector<double> direction = residual;
  double squares = dot_product(residual, residual);
  const double close_enough = squares * 1e-12;
  for (int iteration = 0; iteration < max_iterations && squares > close_enough; ++iteration) {
    std::vector<double> product(count);
    std::ranges::transform(pulls, direction, product.begin(), std::multiplies{});
    for (const CardChange& change : changes) {
      const double flow = change.weight * (direction[change.to] - direction[change.from]);
      product[change.to] += flow;
      product[change.from] -= flow;
    }
    const double length = squares / dot_product(direction, product);
    for (std::size_t card = 0; card < count; ++card) {
      offsets[card] += length * direction[card];
      residual[card] -= length * product[card];
    }
    const double previous = squares;
    squares = dot_product(residual, residual);
    for (std::size_t card = 0; card < count; ++card) {
      direction[card] = residual[card] + squares / previous * direction[card];
    }
  }
  return offsets;
}

// For a stretch whose cards took turns. The offsets average to zero over its values.
void fit_card_offsets(std::span<const double> values, std::span<const std::size_t> cards,
                      double deviation, std::span<double> result) {
  // Where the differences leave a choice, the smaller offset wins, so that no step is absorbed.
  constexpr double pull_to_zero = 0.2;
  std::unordered_map<std::size_t, std::size_t> numbers;
  std::vector<CardChange> changes;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const std::size_t to = numbers.try_emplace(cards[i], numbers.size()).first->second;
    if (i > 0 && cards[i] != cards[i - 1]) {
      changes.push_back({numbers.at(cards[i - 1]), to, values[i] - values[i - 1]});
    }
  }
  std::vector<double> pulls(numbers.size(), pull_to_zero);
  std::vector<double> offsets;
  for (int round = 0; round < reweightings; ++round) {
    offsets = solve_offsets(changes, pulls);
    for (CardChange& change : changes) {
      change.weight =
          weight_of_error(change.difference - offsets[change.to] + offsets[change.from], deviation);
    }
    std::ranges::transform(offsets, pulls.begin(), [&](double offset) {
      return pull_to_zero * weight_of_error(offset, deviation);
    });
  }
  std::ranges::transform(cards, result.begin(),
                         [&](std::size_t card) { return offsets[numbers.at(card)]; });
  const double mean =
      std::reduce(result.begin(), result.end()) / static_cast<double>(result.size());
  for (double& offset : result) {
    offset -= mean;
  }
}

}  // namespace

bool cards_recur(std::span<const std::size_t> cards) {
  constexpr std::size_t min_values = 5;
  std::unordered_map<std::size_t, std::size_t> counts;
  for (const std::size_t card : cards) {
    ++counts[card];
  }
  const auto is_frequent = [&](std::size_t card) { return counts.at(card) >= min_values; };
  return 2 * std::ranges::count_if(cards, is_frequent) > std::ssize(cards);
}

std::vector<double> offsets_by_card(std::span<const double> values,
                                    std::span<const std::size_t> cards, double deviation) {
  std::unordered_map<std::size_t, std::size_t> ends;  // of each card's use
  for (std::size_t i = 0; i < cards.size(); ++i) {
    ends[cards[i]] = i + 1;
  }
  std::vector<double> offsets(values.size());
  std::size_t begin = 0;
  std::size_t end = 0;
  for (std::size_t i = 0; i < cards.size(); ++i) {
    end = std::max(end, ends.at(cards[i]));
    if (end == i + 1) {  // none of the cards so far comes back
      fit_card_offsets(values.subspan(begin, end - begin), cards.subspan(begin, end - begin),
                       deviation, std::span(offsets).subspan(begin, end - begin));
      begin = end;
    }
  }
  return offsets;
}

std::vector<double> offsets_by_ceiling(std::span<const double> values,
                                       std::span<const double> ceilings, double deviation) {
  constexpr std::size_t min_values = 8;  // with fewer, a step would pass for the cards' doing
  double factor = 0;
  for (int round = 0; round < reweightings && values.size() >= min_values; ++round) {
    double products = 0;
    double squares = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
      const double x = ceilings[i] - ceilings[i - 1];
      const double y = values[i] - values[i - 1];
      const double weight = weight_of_error(y - factor * x, deviation);
      products += weight * x * y;
      squares += weight * x * x;
    }
    // No case gains or loses much more than the card does.
    factor = squares > 0 ? std::clamp(products / squares, -1.5, 1.5) : 0;
  }
  std::vector<double> offsets;
  std::ranges::transform(ceilings, std::back_inserter(offsets),
                         [&](double ceiling) { return factor * ceiling; });
  return offsets;
}

}  // namespace gpubench
