#include "src/analysis/history/series_fit.hpp"

#include <algorithm>
#include <cmath>

#include <gpubench/detail/statistics.hpp>

#include "src/analysis/history/card_offsets.hpp"
#include "src/analysis/history/segments.hpp"
#include "src/analysis/noise_model.hpp"

namespace gpubench {
namespace {

constexpr std::string_view card_ceiling = "copy_gb_per_s";

class SeriesFitter {
 public:
  SeriesFitter(const std::vector<HistoryFile>& files, const RunOrder& order)
      : order_(order), place_of_file_(files.size()), ceiling_of_file_(files.size()) {
    std::map<std::string, std::size_t> cards;
    for (const HistoryFile& file : files) {
      card_of_file_.push_back(
          cards.try_emplace(card_of(file.head.context), cards.size()).first->second);
    }
    std::size_t place = 0;
    for (const HistoryRun& run : order.runs) {
      for (const std::size_t file : run.files) {
        place_of_file_[file] = place++;
      }
    }
  }

  void sort(Series& series) const {
    std::ranges::sort(series.observations, {},
                      [&](const Observation& seen) { return place_of_file_[seen.file]; });
  }

  // How far each card's ceiling lies from the level of its time. So a clear step in all cards'
  // ceilings, as from a driver, is not taken out of the cases.
  void learn_ceilings(const Series& ceiling) {
    std::vector<double> values;
    values.reserve(ceiling.observations.size());
    for (const Observation& seen : ceiling.observations) {
      values.push_back(std::log(seen.value));
    }
    std::map<std::size_t, std::vector<double>> by_card;
    const double deviation = noise_of(values, event_noise.relative).deviation();
    for (const Segment& level : best_levels(values, 1.5 * deviation)) {
      for (std::size_t i = level.begin; i < level.end; ++i) {
        by_card[card_of_file_[ceiling.observations[i].file]].push_back(values[i] - level.first);
      }
    }
    std::map<std::size_t, double> medians;
    for (const auto& [card, distances] : by_card) {
      medians[card] = median_of(distances);
    }
    for (const Observation& seen : ceiling.observations) {
      ceiling_of_file_[seen.file] = medians.at(card_of_file_[seen.file]);
    }
  }

  // Fills in the points and the noise. Returns the values to fit.
  std::vector<double> prepare(FittedSeries& series) const {
    const std::vector<Observation> seen = std::exchange(series.observations, {});
    std::vector<double> values;
    std::vector<double> min_noises;
    for (const Observation& observation : seen) {
      values.push_back(observation.value);
      min_noises.push_back(observation.min_noise);
    }
    const auto [least, most] = std::ranges::minmax(values);
    if (least <= 0) {
      series.linear_unit = most == 0 && least == 0 ? 1 : std::max(most, -least);
    }
    for (double& value : values) {
      value = series.linear_unit ? value / *series.linear_unit : std::log(value);
    }
    const double min_noise = median_of(std::move(min_noises));
    std::ranges::transform(values, card_offsets(series, seen, values, min_noise), values.begin(),
                           std::minus{});
    std::vector<double> by_run;
    for (std::size_t begin = 0, end = 0; begin < seen.size(); begin = end) {
      const std::size_t run = order_.run_of_file[seen[begin].file];
      while (end < seen.size() && order_.run_of_file[seen[end].file] == run) {
        ++end;
      }
      const auto repeats = std::span(values).subspan(begin, end - begin);
      by_run.push_back(median_of({repeats.begin(), repeats.end()}));
      series.points.push_back({run, seen[(begin + end) / 2], series.value_of(by_run.back())});
    }
    series.noise = noise_of(by_run, min_noise);
    return by_run;
  }

 private:
  std::vector<double> card_offsets(const Series& series, const std::vector<Observation>& seen,
                                   const std::vector<double>& values, double min_noise) const {
    std::vector<std::size_t> cards;
    std::vector<double> ceilings;
    for (const Observation& observation : seen) {
      cards.push_back(card_of_file_[observation.file]);
      // A ceiling would explain itself away.
      ceilings.push_back(series.example == nullptr ? 0 : ceiling_of_file_[observation.file]);
    }
    return cards_recur(cards) ? offsets_by_card(values, cards, min_noise)
                              : offsets_by_ceiling(values, ceilings, min_noise);
  }

  const RunOrder& order_;
  std::vector<std::size_t> place_of_file_;
  std::vector<std::size_t> card_of_file_;
  std::vector<double> ceiling_of_file_;
};

// One series may look steadier than it is, by chance. So each has at least the wander that is
// typical of its suite, and a short one the noise too.
void share_noise(std::vector<FittedSeries>& all) {
  constexpr std::size_t few_runs = 20;
  std::map<std::tuple<std::size_t, std::string, std::string>, std::vector<FittedSeries*>> suites;
  for (FittedSeries& series : all) {
    suites[{series.model, series.metric, series.example == nullptr ? "" : series.example->suite}]
        .push_back(&series);
  }
  for (const auto& [key, suite] : suites) {
    std::vector<double> deviations;
    std::vector<double> wanders;
    for (const FittedSeries* series : suite) {
      deviations.push_back(series->noise.between_neighbours);
      wanders.push_back(series->noise.wander);
    }
    const SeriesNoise typical{median_of(deviations), median_of(wanders)};
    for (FittedSeries* series : suite) {
      SeriesNoise& noise = series->noise;
      noise.wander = std::max(noise.wander, typical.wander);
      if (series->points.size() < few_runs) {
        noise.between_neighbours = std::max(noise.between_neighbours, typical.between_neighbours);
      }
    }
  }
}

}  // namespace

double FittedSeries::value_of(double fitted) const {
  if (!linear_unit) {
    return std::exp(fitted);
  }
  constexpr double rounding_error = 1e-9;
  return std::abs(fitted) < rounding_error ? 0 : fitted * *linear_unit;
}

std::string card_of(const Context& context) {
  return context.devices.empty() || context.devices.front().uuid.empty()
             ? context.host
             : context.devices.front().uuid;
}

std::vector<FittedSeries> fit_all(std::vector<Series> series, const std::vector<HistoryFile>& files,
                                  const RunOrder& order) {
  SeriesFitter fitter(files, order);
  std::vector<FittedSeries> all;
  for (Series& one : series) {
    fitter.sort(one);
    if (one.example == nullptr && one.id == card_ceiling) {
      fitter.learn_ceilings(one);
    }
    all.push_back({std::move(one)});
  }
  std::vector<std::vector<double>> values;
  std::ranges::transform(all, std::back_inserter(values),
                         [&](FittedSeries& one) { return fitter.prepare(one); });
  share_noise(all);
  for (std::size_t i = 0; i < all.size(); ++i) {
    all[i].fit = fit_series(values[i], all[i].noise.deviation(), std::log(large_slowdown));
  }
  return all;
}

}  // namespace gpubench
