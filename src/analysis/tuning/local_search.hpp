// The order in which to try the points of a space: a function of the seed and of the times so far.
#pragma once

#include <optional>
#include <random>
#include <set>
#include <vector>

#include "src/model/search_space.hpp"

namespace gpubench {

// Takes the best of ten random points, tries in random order those that differ from it along one
// axis, moves at the first gain, and starts afresh when there is none. No point comes twice, so a
// search that goes on for long enough tries them all.
class LocalSearch {
 public:
  // `start`, if there is one, comes first.
  LocalSearch(const SearchSpace& space, std::optional<PointIndices> start, std::uint64_t seed);

  // The point to try, the same until record() is called; nothing once all have been tried.
  std::optional<PointIndices> next();

  // Takes the time of that point; nothing if it cannot exist, was skipped or has failed.
  void record(std::optional<double> time_us);

 private:
  PointIndices choose();
  PointIndices random_untried_point();
  std::vector<std::size_t> steps_along(std::size_t axis);
  void list_neighbours();

  struct Extent {
    std::size_t size;
    bool is_ordered;
  };

  std::vector<Extent> extents_;
  double size_;
  std::mt19937_64 random_;
  std::set<PointIndices> tried_;
  std::optional<PointIndices> pending_;
  PointIndices current_;
  std::optional<double> current_us_;
  int random_points_left_;
  std::vector<PointIndices> neighbours_;  // of the current point, not yet tried; the last is next
};

}  // namespace gpubench
