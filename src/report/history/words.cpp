#include "src/report/history/words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "src/model/case_id.hpp"
#include "src/report/comparison_words.hpp"
#include "src/support/git.hpp"

namespace gpubench {
namespace {

std::string series_value_text(const Series& series, double value) {
  return series.is_time() ? time_text(value) : trimmed(figure_text(value) + " " + series.unit);
}

}  // namespace

std::string series_name(const History& history, const Series& series) {
  std::string name = series.is_time() ? series.id : series.id + " " + series.metric;
  return history.inputs.models.size() > 1 ? name + " on " + history.inputs.models[series.model]
                                          : name;
}

std::string run_name(const History& history, const SeriesPoint& point) {
  const HistoryRun& run = history.run_of(point);
  return fmt::format("{} ({:.10})",
                     run.commit.empty() ? history.file_of(point).source : short_commit(run.commit),
                     run.date);
}

std::string group_heading(const History& history, const ChangeGroup& group) {
  const HistoryChange& worst = group.front();
  const auto name = [&](const SeriesPoint& point) { return run_name(history, point); };
  std::string place = fmt::format("Step at {}, after {}", name(worst.first()), name(worst.good()));
  if (worst.point.kind == ChangeKind::drift) {
    place = fmt::format("Drift from {} to {}", name(worst.first()), name(worst.bad()));
  } else if (worst.point.latest > worst.point.earliest) {
    place = fmt::format("Step near {}, between {} and {}", name(worst.first()), name(worst.good()),
                        name(worst.bad()));
  }
  return fmt::format("{}; cause: {}", place,
                     names_of(Cause{}).at(static_cast<std::size_t>(worst.cause)));
}

std::vector<Column> change_columns() {
  return {{"status"},
          {"change", Align::right},
          {"before", Align::right},
          {"after", Align::right},
          {"case"}};
}

std::vector<std::string> change_cells(const History& history, const HistoryChange& change) {
  return {std::string(names_of(change.status).at(static_cast<std::size_t>(change.status))),
          percent_text(change.percent()), series_value_text(*change.series, change.before),
          series_value_text(*change.series, change.after), series_name(history, *change.series)};
}

std::vector<std::string> also_changed_lines(const ChangeGroup& group) {
  std::vector<std::string> lines;
  for (const Difference& difference : group.front().also_changed) {
    lines.push_back(difference_line(difference) +
                    (difference.what == "card"
                         ? " (a new card cannot be told from a step; bisect measures on one)"
                         : ""));
  }
  return lines;
}

std::string bisect_command(const History& history, const HistoryChange& change) {
  const std::string& good = history.run_of(change.good()).commit;
  const std::string& bad = history.run_of(change.bad()).commit;
  const Results& file = history.file_of(change.bad());
  if (change.point.kind != ChangeKind::step || !is_commit_hash(good) || !is_commit_hash(bad) ||
      good == bad || file.tool != "gpubench") {
    return "";
  }
  const Series& series = *change.series;
  return fmt::format("gpubench bisect --good {} --bad {} {}{}", good, bad,
                     rerun_flags(*series.example, file.context),
                     series.is_time() ? "" : " --metric " + shell_quoted(series.metric));
}

std::string acceptance_line(const HistoryChange& change) {
  // With room to spare, since the figure moves as more runs come in.
  const double percent = std::ceil(1.1 * std::abs(change.remaining_percent) + 0.5);
  const Series& series = *change.series;
  return fmt::format("{} {}{:.0f}%", series.id, series.is_time() ? "+" : series.metric + "=",
                     percent);
}

std::string unconfirmed_line(const History& history, const Unconfirmed& last) {
  return fmt::format("{}: {} at {}", series_name(history, *last.series), percent_text(last.percent),
                     run_name(history, last.series->points.back()));
}

std::string ceiling_line(const History& history, const HistoryChange& change) {
  return fmt::format("{}: {} → {} ({}), {} {}", series_name(history, *change.series),
                     figure_text(change.before), figure_text(change.after),
                     percent_text(change.percent()),
                     change.point.kind == ChangeKind::step ? "a step at" : "a drift from",
                     run_name(history, change.first()));
}

std::string history_outcome_line(const History& history) {
  constexpr auto statuses = names_of(ChangeStatus{});
  std::vector<std::string> counts;
  for (std::size_t index = 0; index < statuses.size(); ++index) {
    if (const std::size_t count = history.count(static_cast<ChangeStatus>(index)); count > 0) {
      counts.push_back(fmt::format("{} {}", count, statuses.at(index)));
    }
  }
  if (!history.unconfirmed.empty()) {
    counts.push_back(fmt::format("{} unconfirmed", history.unconfirmed.size()));
  }
  const HistoryOptions& options = history.options;
  return fmt::format(
      "{}: {} ({} series, {} run{} ordered by {}; threshold {}%{}, last {} runs)",
      history.exit_code() == ExitCode::done ? "PASS" : "FAIL",
      counts.empty() ? "no change" : fmt::to_string(fmt::join(counts, ", ")),
      std::ranges::count_if(history.series, [](auto& series) { return series.example != nullptr; }),
      history.order.runs.size(), history.order.runs.size() == 1 ? "" : "s",
      names_of(OrderedBy{}).at(static_cast<std::size_t>(history.order.basis)),
      options.compare.threshold_percent,
      options.compare.pattern_thresholds.empty() ? "" : " or by pattern", options.recent_runs);
}

}  // namespace gpubench
