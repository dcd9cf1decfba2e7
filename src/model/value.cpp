#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include <gpubench/value.hpp>

namespace gpubench {

std::int64_t Value::integer() const {
  if (kind() != Kind::integer) {
    throw std::invalid_argument(
        fmt::format("the {} '{}' was read as an integer; an axis of integers has defaults such as "
                    "1000, not 1e3",
                    kind() == Kind::real ? "real number" : "text", spelled()));
  }
  return integer_;
}

double Value::real() const {
  if (kind() == Kind::text) {
    throw std::invalid_argument(fmt::format("'{}' was read as a number", spelled()));
  }
  return kind() == Kind::real ? real_ : static_cast<double>(integer());
}

const std::string& Value::text() const {
  if (kind() != Kind::text) {
    throw std::invalid_argument(fmt::format("the number {} was read as text", real()));
  }
  return text_;
}

std::string Value::spelled() const {
  if (kind() == Kind::text) {
    return text();
  }
  if (kind() == Kind::integer) {
    return std::to_string(integer_);
  }
  const bool whole = std::abs(real_) < 0x1p63 && real_ == std::trunc(real_);
  return whole ? std::to_string(static_cast<std::int64_t>(real_)) : fmt::to_string(real_);
}

bool Value::operator==(const Value& other) const {
  if (kind() == other.kind()) {
    return integer_ == other.integer_ && real_ == other.real_ && text_ == other.text_;
  }
  return kind() != Kind::text && other.kind() != Kind::text && spelled() == other.spelled();
}

const Value* Point::find(std::string_view axis) const {
  const auto entry = std::ranges::find(entries_, axis, &Entry::first);
  return entry == entries_.end() ? nullptr : &entry->second;
}

const Value& Point::operator[](std::string_view axis) const {
  const Value* value = find(axis);
  if (value == nullptr) {
    throw std::invalid_argument(fmt::format("the case has no axis '{}'", axis));
  }
  return *value;
}

void Point::set(std::string_view axis, Value value) {
  const auto entry = std::ranges::find(entries_, axis, &Entry::first);
  if (entry == entries_.end()) {
    entries_.emplace_back(axis, std::move(value));
  } else {
    entry->second = std::move(value);
  }
}

Point Point::without(std::string_view axis) const {
  Point rest = *this;
  std::erase_if(rest.entries_, [&](const Entry& entry) { return entry.first == axis; });
  return rest;
}

}  // namespace gpubench
