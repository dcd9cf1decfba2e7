// Values that may differ from table to table, and the lists in which users write them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace gpubench::tbe {

// A list that is shorter than the count of tables repeats.
template <class T>
class PerTable {
 public:
  PerTable(T for_all) : values_{for_all} {}
  explicit PerTable(std::vector<T> values) : values_(std::move(values)) {}

  T operator[](std::int64_t table) const { return values_[table % values_.size()]; }
  const std::vector<T>& values() const { return values_; }
  bool all_are(T value) const { return std::ranges::count(values_, value) == std::ssize(values_); }
  bool operator==(const PerTable&) const = default;

 private:
  std::vector<T> values_;
};

// Splits at each + that is not the sign of an exponent, and trims the items. Gives at least one.
std::vector<std::string> items_of(const std::string& list);

}  // namespace gpubench::tbe
