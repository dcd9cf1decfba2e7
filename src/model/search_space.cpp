#include "src/model/search_space.hpp"

#include <algorithm>

namespace gpubench {

double SearchSpace::size() const {
  double points = 1;
  for (const SearchAxis& axis : axes) {
    points *= static_cast<double>(axis.values.size());
  }
  return points;
}

Point SearchSpace::default_point() const {
  Point point;
  for (const SearchAxis& axis : axes) {
    point.set(axis.name, axis.default_value);
  }
  return point;
}

Point SearchSpace::point_at(const PointIndices& indices) const {
  Point point;
  for (std::size_t i = 0; i < axes.size(); ++i) {
    point.set(axes[i].name, axes[i].values.at(indices.at(i)));
  }
  return point;
}

std::optional<PointIndices> SearchSpace::indices_of(const Point& point) const {
  PointIndices indices;
  for (const SearchAxis& axis : axes) {
    const auto found = std::ranges::find(axis.values, point[axis.name]);
    if (found == axis.values.end()) {
      return std::nullopt;
    }
    indices.push_back(found - axis.values.begin());
  }
  return indices;
}

Point SearchSpace::params_at(const Point& point) const {
  Point params = workload.params;
  for (const auto& [axis, value] : point) {
    params.set(axis, value);
  }
  return params;
}

std::string point_text(const Point& point) {
  std::string text;
  for (const auto& [axis, value] : point) {
    text += (text.empty() ? "" : ", ") + axis + "=" + value.spelled();
  }
  return text;
}

bool is_yardstick(const std::optional<ComparisonAxis>& comparison, const Point::Entry& entry) {
  const auto& [axis, value] = entry;
  return comparison && comparison->axis == axis && comparison->reference == value &&
         (value == "copy" || value == "read" || value == "write");
}

}  // namespace gpubench
