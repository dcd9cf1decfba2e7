// The value of an axis, and a point: one value for each of several axes.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace gpubench {

// An integer, a real number or a text. It converts from each of those.
class Value {
 public:
  enum class Kind { integer, real, text };

  Value() = default;
  template <std::integral Integer>
  Value(Integer value) : integer_(static_cast<std::int64_t>(value)) {}
  Value(double value) : kind_(Kind::real), real_(value) {}
  Value(std::string value) : kind_(Kind::text), text_(std::move(value)) {}
  Value(std::string_view value) : Value(std::string(value)) {}
  Value(const char* value) : Value(std::string(value)) {}

  Kind kind() const { return kind_; }

  // These three throw std::invalid_argument for a value of another kind, but real() takes an
  // integer too.
  std::int64_t integer() const;
  double real() const;
  const std::string& text() const;

  // The shortest text that reads back as this value; 2.0 is spelled "2".
  std::string spelled() const;

  // Numbers compare by value, whatever their kind.
  bool operator==(const Value& other) const;

 private:
  // No std::variant, which is slow to compile.
  Kind kind_ = Kind::integer;
  std::int64_t integer_ = 0;
  double real_ = 0;
  std::string text_;
};

using Values = std::vector<Value>;

// Values by the name of their axis, in the order in which they were set.
class Point {
 public:
  using Entry = std::pair<std::string, Value>;

  Point() = default;
  Point(std::initializer_list<Entry> entries) : entries_(entries) {}

  // Null if the point lacks the axis.
  const Value* find(std::string_view axis) const;

  // Throws std::invalid_argument instead.
  const Value& operator[](std::string_view axis) const;

  // Adds the axis, or replaces its value.
  void set(std::string_view axis, Value value);

  // A copy that lacks the axis.
  Point without(std::string_view axis) const;

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }
  bool empty() const { return entries_.empty(); }
  bool operator==(const Point&) const = default;

 private:
  std::vector<Entry> entries_;
};

}  // namespace gpubench
