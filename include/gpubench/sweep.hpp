// Values for axes, and sweeps: lists of points built by product, zip and union.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <gpubench/value.hpp>

namespace gpubench {

// first, first + step, ... up to last.
Values range(std::int64_t first, std::int64_t last, std::int64_t step = 1);

// 2^first, 2^(first + step), ... up to 2^last.
Values powers_of_two(int first, int last, int step = 1);

// A list of points. An axis that a point leaves out takes each of its default values.
struct Sweep {
  std::vector<Point> points;
  std::string mistake{};  // not for authors: reported later, with the benchmark's name
};

// A point for each value of one axis.
Sweep over(const std::string& axis, const Values& values);

// A point for each row: table({"model", "hidden"}, {{"gpt2", 768}, {"llama3-8b", 4096}})
Sweep table(const std::vector<std::string>& axes, const std::vector<Values>& rows);

// Every point of `slow` joined with every point of `fast`, which varies first.
Sweep operator*(const Sweep& slow, const Sweep& fast);

// The points of both, one list after the other.
Sweep operator+(Sweep first, const Sweep& second);

// The i-th points of both, joined. The two must be equally long.
Sweep zip(const Sweep& left, const Sweep& right);

}  // namespace gpubench
