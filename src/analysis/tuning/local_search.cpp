#include "src/analysis/tuning/local_search.hpp"

#include <numeric>
#include <utility>

namespace gpubench {
namespace {

constexpr int random_points_per_start = 10;
constexpr std::size_t max_values_tried_in_full = 32;
constexpr int far_steps = 4;

}  // namespace

LocalSearch::LocalSearch(const SearchSpace& space, std::optional<PointIndices> start,
                         std::uint64_t seed)
    : size_(space.size()),
      random_(seed),
      pending_(std::move(start)),
      random_points_left_(random_points_per_start) {
  for (const SearchAxis& axis : space.axes) {
    extents_.push_back({axis.values.size(), axis.default_value.kind() != Value::Kind::text});
  }
}

std::optional<PointIndices> LocalSearch::next() {
  if (!pending_ && static_cast<double>(tried_.size()) < size_) {
    pending_ = choose();
  }
  return pending_;
}

void LocalSearch::record(std::optional<double> time_us) {
  const PointIndices point = std::exchange(pending_, std::nullopt).value();
  tried_.insert(point);
  if (!time_us) {
    return;
  }
  const bool is_gain = !current_us_ || *time_us < *current_us_;
  if (is_gain) {
    current_ = point;
    current_us_ = time_us;
  }
  if (random_points_left_ > 0 ? --random_points_left_ == 0 : is_gain) {
    list_neighbours();
  }
}

PointIndices LocalSearch::choose() {
  while (!neighbours_.empty()) {
    PointIndices neighbour = std::move(neighbours_.back());
    neighbours_.pop_back();
    if (!tried_.contains(neighbour)) {
      return neighbour;
    }
  }
  if (random_points_left_ == 0) {
    random_points_left_ = random_points_per_start;
    current_us_.reset();
  }
  return random_untried_point();
}

// The standard distributions differ between libraries, and a seed must mean the same everywhere.
PointIndices LocalSearch::random_untried_point() {
  PointIndices point(extents_.size());
  do {
    for (std::size_t axis = 0; axis < point.size(); ++axis) {
      point[axis] = random_() % extents_[axis].size;
    }
  } while (tried_.contains(point));
  return point;
}

// All values of a long axis would use up the budget, so it gets steps of 1, 2, 4... and a few more.
std::vector<std::size_t> LocalSearch::steps_along(std::size_t axis) {
  const auto [size, is_ordered] = extents_[axis];
  std::vector<std::size_t> positions;
  if (size <= max_values_tried_in_full || !is_ordered) {
    positions.resize(size);
    std::iota(positions.begin(), positions.end(), 0);
    return positions;
  }
  const std::size_t here = current_[axis];
  for (std::size_t step = 1; step < size; step *= 2) {
    if (step <= here) {
      positions.push_back(here - step);
    }
    if (here + step < size) {
      positions.push_back(here + step);
    }
  }
  for (int i = 0; i < far_steps; ++i) {
    positions.push_back(random_() % size);
  }
  return positions;
}

void LocalSearch::list_neighbours() {
  neighbours_.clear();
  for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
    for (const std::size_t position : steps_along(axis)) {
      neighbours_.emplace_back(current_)[axis] = position;
      std::swap(neighbours_.back(), neighbours_[random_() % neighbours_.size()]);
    }
  }
}

}  // namespace gpubench
