// The editions of MLPerf Storage's rules. The accelerator decides which one a run follows.
#pragma once

#include <cstdint>
#include <string>

namespace gpubench::storage {

enum class Rules : std::uint8_t { v1, v3 };

inline Rules rules_for(const std::string& accelerator) {
  return accelerator == "b200" || accelerator == "mi355" ? Rules::v3 : Rules::v1;
}

inline std::string edition_of(Rules rules) {
  return rules == Rules::v1 ? "v1.0" : "v3.0";
}

inline std::string rules_note(Rules rules) {
  return "Rules: MLPerf Storage " + edition_of(rules);
}

// A result is the mean of five runs. Under v3.0 a warm-up goes before them.
inline constexpr std::int64_t counted_runs = 5;

inline std::int64_t runs_of_a_result(Rules rules) {
  return counted_runs + (rules == Rules::v3 ? 1 : 0);
}

// A dataset gives an epoch this many steps, and is this many times the hosts' memory, which outruns
// the page cache.
inline constexpr int min_rule_steps = 500;
inline constexpr int times_memory = 5;

}  // namespace gpubench::storage
