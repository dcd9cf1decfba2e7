// From a series' observations to one value for each run, without the card's part, and their fit.
#pragma once

#include "src/analysis/history/change_points.hpp"
#include "src/analysis/history/run_order.hpp"
#include "src/analysis/history/series_noise.hpp"

namespace gpubench {

struct SeriesPoint {
  std::size_t run = 0;
  Observation observation;  // the middle one of the run's
  double value = 0;         // their median, as on an average card
};

struct FittedSeries : Series {
  std::vector<SeriesPoint> points;
  // The fit is to the values' logarithms; or to their shares of `linear_unit`, if any is not
  // positive.
  SeriesFit fit;
  std::optional<double> linear_unit;
  SeriesNoise noise;

  double value_of(double fitted) const;
};

// What tells one card from another: its UUID, or else the name of its machine.
std::string card_of(const Context& context);

// The observations give way to the points.
std::vector<FittedSeries> fit_all(std::vector<Series> series, const std::vector<HistoryFile>& files,
                                  const RunOrder& order);

}  // namespace gpubench
