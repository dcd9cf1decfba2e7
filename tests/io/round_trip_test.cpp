// Whatever is written can be read back, and is then the same. The results are random but seeded.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include <gpubench/error.hpp>

#include "src/io/result_files.hpp"
#include "src/io/results_json.hpp"
#include "src/model/case_id.hpp"

namespace gpubench {
namespace {

// Both walk fields(), so that a field added later is covered too.
class RandomFields {
 public:
  explicit RandomFields(unsigned seed) : random_(seed) {}

  void fill(bool& value) { value = below(2) == 1; }
  void fill(std::int64_t& value) { value = static_cast<std::int64_t>(random_()) >> below(64); }
  void fill(double& value) { value = std::ldexp(static_cast<double>(random_()), -20 - below(70)); }
  void fill(Status& value) { value = static_cast<Status>(below(3)); }
  void fill(Shard& value) { value = {.index = 1 + below(3), .count = 3}; }

  void fill(std::string& value) {
    constexpr std::array pieces{"a", "7",  "\"",   "\\", ",",  "=",   "[",    "]",
                                "{", "\n", "\x01", "µ",  "😀", "NaN", "-inf", "</script>"};
    value.clear();
    for (int left = below(5); left > 0; --left) {
      value += pieces.at(random_() % pieces.size());
    }
  }

  void fill(Value& value) {
    const std::array<Value, 3> kinds{any<std::int64_t>(), any<double>(), any<std::string>()};
    value = kinds.at(random_() % kinds.size());
  }

  void fill(Point& point) {
    for (int axis = below(4); axis > 0; --axis) {
      point.set(fmt::format("axis{}", axis), any<Value>());
    }
  }

  template <class T>
  void fill(std::optional<T>& value) {
    value = below(3) == 0 ? std::nullopt : std::optional(any<T>());
  }

  template <class T>
  void fill(std::vector<T>& values) {
    values.resize(random_() % 4);
    for (T& value : values) {
      fill(value);
    }
  }

  template <class T>
  void fill(std::map<std::string, T>& values) {
    for (int left = below(3); left > 0; --left) {
      values[any<std::string>()] = any<T>();
    }
  }

  template <class T>
  void fill(T& record) {
    T::fields(record, [&](const char*, auto& member, auto...) { this->fill(member); });
  }

  template <class T>
  T any() {
    T value{};
    fill(value);
    return value;
  }

 private:
  int below(unsigned limit) { return static_cast<int>(random_() % limit); }

  std::mt19937_64 random_;
};

template <class T>
std::string spelled(const T& value) {
  std::string text;
  if constexpr (std::same_as<T, Value>) {
    text = fmt::format("{} {}", static_cast<int>(value.kind()), value.spelled());
  } else if constexpr (std::same_as<T, Point>) {
    text = spelled(std::map<std::string, Value>(value.begin(), value.end()));
  } else if constexpr (std::is_enum_v<T>) {
    text = fmt::to_string(static_cast<int>(value));
  } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
    text = fmt::to_string(value);
  } else if constexpr (requires { value.has_value(); }) {
    text = value ? spelled(*value) : "";
  } else if constexpr (requires { value.second; }) {
    text = value.first + spelled(value.second);
  } else if constexpr (std::ranges::range<T>) {
    for (const auto& element : value) {
      text += spelled(element);
    }
  } else {
    T::fields(value, [&](const char* key, const auto& member, auto...) {
      text += key + spelled(member) + "\n";
    });
  }
  return "(" + text + ")";
}

TEST(RoundTrip, KeepsEveryField) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    auto written = RandomFields(seed).any<Results>();
    for (std::size_t i = 0; i < written.cases.size(); ++i) {
      CaseResult& result = written.cases[i];
      result.params.set("place", i);
      result.id = spell_id(result.suite, result.benchmark, result.params);
    }
    const Results read = parse_result_file(results_json(written), "file").at(0);
    ASSERT_EQ(spelled(read), spelled(written)) << "seed " << seed;
    for (const CaseResult& result : read.cases) {
      ASSERT_EQ(spell_id(result.suite, result.benchmark, result.params), result.id)
          << "the order of the axes, seed " << seed;
    }
  }
}

TEST(RoundTrip, WhatCouldNotBeReadIsNotWritten) {
  CaseResult twice;
  twice.id = "twice";
  EXPECT_THROW(results_json({.cases = {{.time_us = Times{.median = NAN}}}}), MachineError);
  EXPECT_THROW(results_json({.cases = {{.samples_us = {1, INFINITY}}}}), MachineError);
  EXPECT_THROW(results_json({.cases = {twice, twice}}), MachineError);
  CaseResult not_a_number;
  not_a_number.params = {{"alpha", NAN}};
  not_a_number.comparison_axis = ComparisonAxis{"alpha", NAN};
  EXPECT_THROW(results_json({.cases = {not_a_number}}), MachineError);
  CaseResult wide;
  for (int axis = 0; axis < 300; ++axis) {
    wide.params.set(fmt::to_string(axis), 1);
  }
  EXPECT_THROW(results_json({.cases = {wide}}), MachineError);
}

TEST(RoundTrip, FiguresThatAreNotFiniteAndBytesThatAreNotTextLeaveTheFileReadable) {
  CaseResult written;
  written.reason = "a\xff";
  written.max_relative_error = INFINITY;
  written.counters = {{"bad", {.value = NAN}}, {"good", {.value = 2}}};
  const Results read = parse_result_file(results_json({.cases = {written}}), "file").at(0);
  EXPECT_EQ(read.cases.at(0).reason, "a\uFFFD");
  EXPECT_FALSE(read.cases.at(0).max_relative_error);
  EXPECT_EQ(read.cases.at(0).counters.size(), 1U);
}

}  // namespace
}  // namespace gpubench
