#include <stdexcept>

#include <gpubench/sweep.hpp>

namespace gpubench {
namespace {

Point joined(Point left, const Point& right) {
  for (const auto& [axis, value] : right) {
    left.set(axis, value);
  }
  return left;
}

std::string either_mistake(const Sweep& first, const Sweep& second) {
  return first.mistake.empty() ? second.mistake : first.mistake;
}

}  // namespace

Values range(std::int64_t first, std::int64_t last, std::int64_t step) {
  if (step < 1) {
    throw std::invalid_argument("a range needs a positive step");
  }
  Values values;
  for (__int128_t value = first; value <= last; value += step) {
    values.emplace_back(static_cast<std::int64_t>(value));
  }
  return values;
}

Values powers_of_two(int first, int last, int step) {
  Values values = range(first, last, step);
  for (Value& value : values) {
    value = std::int64_t{1} << value.integer();
  }
  return values;
}

Sweep over(const std::string& axis, const Values& values) {
  Sweep sweep;
  for (const Value& value : values) {
    sweep.points.emplace_back().set(axis, value);
  }
  return sweep;
}

Sweep table(const std::vector<std::string>& axes, const std::vector<Values>& rows) {
  Sweep sweep;
  for (const Values& row : rows) {
    if (row.size() != axes.size()) {
      return {.mistake = "each row of a table needs one value for each of its axes"};
    }
    Point& point = sweep.points.emplace_back();
    for (std::size_t i = 0; i < axes.size(); ++i) {
      point.set(axes[i], row[i]);
    }
  }
  return sweep;
}

Sweep operator*(const Sweep& slow, const Sweep& fast) {
  Sweep product{.mistake = either_mistake(slow, fast)};
  for (const Point& outer : slow.points) {
    for (const Point& inner : fast.points) {
      product.points.push_back(joined(outer, inner));
    }
  }
  return product;
}

Sweep operator+(Sweep first, const Sweep& second) {
  first.points.insert(first.points.end(), second.points.begin(), second.points.end());
  first.mistake = either_mistake(first, second);
  return first;
}

Sweep zip(const Sweep& left, const Sweep& right) {
  if (left.points.size() != right.points.size()) {
    return {.mistake = "zip needs sweeps of equal length"};
  }
  Sweep zipped{.mistake = either_mistake(left, right)};
  for (std::size_t i = 0; i < left.points.size(); ++i) {
    zipped.points.push_back(joined(left.points[i], right.points[i]));
  }
  return zipped;
}

}  // namespace gpubench
