// What `gpubench tune` searches. A point gives each searched axis a value; a workload does so for
// the other axes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// After this many points in a row that cannot exist, a space is taken to have no more that can.
inline constexpr std::int64_t max_ruled_out_points = 20'000;

struct SearchAxis {
  std::string name;
  Values values;        // numbers in rising order
  Value default_value;  // need not be among them

  static void fields(auto& self, auto&& field) {
    field("name", self.name, Required{});
    field("values", self.values, Required{});
    field("default", self.default_value, Required{});
  }
};

// A point as the position of its value on each axis.
using PointIndices = std::vector<std::size_t>;

struct SearchSpace {
  CaseSpec workload;  // its id and params lack the searched axes
  std::vector<SearchAxis> axes;

  // The number of points, those that cannot exist included. It may exceed every integer type.
  double size() const;

  Point default_point() const;
  Point point_at(const PointIndices& indices) const;

  // Where a point lies; nothing if one of its values is not searched.
  std::optional<PointIndices> indices_of(const Point& point) const;

  // The workload's params together with the point's.
  Point params_at(const Point& point) const;

  static void fields(auto& self, auto&& field) {
    field("workload", self.workload, Required{});
    field("axes", self.axes, Required{});
  }
};

// "threads=256, unroll=4"
std::string point_text(const Point& point);

// Whether this value of a case's comparison axis only moves the data, and so competes with nothing.
bool is_yardstick(const std::optional<ComparisonAxis>& comparison, const Point::Entry& entry);

}  // namespace gpubench
