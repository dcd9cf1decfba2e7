#include "src/model/selection.hpp"

#include <fmt/format.h>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/axis_values.hpp"

namespace gpubench {

std::vector<std::string> Selection::arguments() const {
  using Names = std::vector<std::string>;
  Names words = all ? Names{"--all"} : Names{};
  const auto add = [&](const char* flag, const Names& values) {
    for (const std::string& value : values) {
      if (!value.empty()) {
        words.insert(words.end(), {flag, value});
      }
    }
  };
  add("--suite", suites);
  add("--benchmark", benchmarks);
  add("--sweep", sweeps);
  add("--set", sets);
  add("--case", cases);
  add("--filter", filters);
  add("--exclude", excludes);
  add("--cache", {cache});
  return words;
}

std::optional<Shard> parse_shard(const std::string& text) {
  if (text.empty()) {
    return std::nullopt;
  }
  std::vector<std::int64_t> numbers;
  for (const std::string& part : split_unescaped(text, '/')) {
    const auto number = parse_number(part);
    numbers.push_back(number && number->kind() == Value::Kind::integer ? number->integer() : 0);
  }
  if (numbers.size() != 2 || numbers[0] < 1 || numbers[0] > numbers[1]) {
    throw UsageError(fmt::format("--shard '{}': write I/N, where I counts from 1 to N", text));
  }
  return Shard{numbers[0], numbers[1]};
}

}  // namespace gpubench
