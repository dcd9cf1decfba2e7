// How much a case's time changed between two sets of runs, and how well that is known.
#pragma once

#include <optional>
#include <vector>

#include "src/analysis/noise_model.hpp"
#include "src/model/results.hpp"

namespace gpubench {

// One measurement of a case, in a process of its own.
struct Run {
  double median_us = 0;
  std::optional<double> error_us;  // the median's standard error, where the file gives a spread
  bool disturbed = false;
  double fastest_us = 0;  // what its fastest samples took

  bool operator==(const Run&) const = default;
};

using Runs = std::vector<Run>;

// Its attempts if it has any, else its one time; none if it was not timed.
Runs runs_of(const CaseResult& result, bool by_mean = false);

// The values that show a spread, in rising order: all but one that stands far from the rest.
std::vector<double> without_stall(std::vector<double> values);

// The relative deviation of a case's runs, beyond the timer's absolute noise. Needs three runs.
std::optional<double> relative_spread(const std::vector<const CaseResult*>& entries);

// How much more work NEW declares. Of its measures, the one that grew most, as any may bind.
std::optional<double> work_ratio(const CaseResult& base, const CaseResult& next);

struct Change {
  double base_us = 0;
  double new_us = 0;
  // Half the width of the interval around the difference. Absent if neither side gives a spread.
  std::optional<double> margin_us;
  double measured_margin_us = 0;  // the same from the files alone, without the noise model
  bool lacks_spread = false;      // on one side at least
  // The range of BASE's own runs, but for a stalled one.
  double base_low_us = 0;
  double base_high_us = 0;
  std::vector<double> left_out_us{};  // runs of NEW that were taken for outliers

  double difference_us() const { return new_us - base_us; }
  double percent_of_base(double us) const { return 100 * us / base_us; }
  double percent() const { return percent_of_base(difference_us()); }
};

// Neither side may be empty, and every time must be above zero.
Change independent_change(const Runs& base, const Runs& next, ProcessNoise noise);

// Run i of one side was taken next to run i of the other, so that drift cancels in their ratio.
Change paired_change(const Runs& base, const Runs& next, ProcessNoise noise);

}  // namespace gpubench
