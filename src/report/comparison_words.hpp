// The wording that the renderings of a comparison share.
#pragma once

#include <string>
#include <vector>

#include "src/analysis/comparison.hpp"
#include "src/support/table.hpp"

namespace gpubench {

std::string percent_text(double percent);  // +3.10%

// The verdict, then the figures, then the case's name.
std::vector<Column> comparison_columns();
std::vector<std::string> comparison_cells(const ComparedCase& compared);

std::string case_name(const ComparedCase& compared);

// "slower: +3.10% (+2.40% to +3.80%), 100.0 µs → 103.1 µs", or the verdict and its reason.
std::string finding_line(const ComparedCase& compared);

// "energy 0.512 → 0.520 J (+1.56%)", and a line of those for each case that has any.
std::string metric_line(const MetricChange& metric);
std::vector<std::string> metric_lines(const Comparison& comparison);

// One for each kernel: "kernel scale: registers 32 → 64, spill_bytes 0 → 344"
std::vector<std::string> kernel_lines(const ComparedCase& compared);

// "softmax: +0.12% (geometric mean of 35 cases)"
std::string suite_line(const SuiteMean& mean);

// "driver: 580.65 → 590.10"
std::string difference_line(const Difference& difference);

// "FAIL: 1 slower, 34 same (threshold 2%, floor 0.5 µs)"
std::string outcome_line(const Comparison& comparison);

// Whether a reader would want to run the case again.
constexpr bool needs_attention(Verdict verdict) {
  return fails(verdict, true);
}

}  // namespace gpubench
