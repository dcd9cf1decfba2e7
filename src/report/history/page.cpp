// The data from which page/history.js draws a history.
#include <cmath>

#include "src/io/codec.hpp"
#include "src/report/history/output.hpp"
#include "src/report/history/words.hpp"
#include "src/report/offline_page.hpp"

namespace gpubench {
namespace {

constexpr std::string_view history_script =
#include "history_script.inc"
    ;

// Five digits are more than a plot shows, and keep the page small.
double rounded_for_page(double value) {
  return std::strtod(fmt::format("{:.5g}", value).c_str(), nullptr);
}

JsonOut plot_object(const History& history, const FittedSeries& series) {
  std::vector<std::uint32_t> files;
  std::vector<double> values;
  for (const SeriesPoint& point : series.points) {
    files.push_back(point.observation.file);
    values.push_back(rounded_for_page(point.value));
  }
  JsonOut levels = JsonOut::array();
  for (const Segment& segment : series.fit.segments) {
    levels.push_back({series.points[segment.begin].run, series.value_of(segment.first)});
    levels.push_back({series.points[segment.end - 1].run, series.value_of(segment.last())});
  }
  return {{"name", series_name(history, series)},
          {"revision", series.example == nullptr ? 1 : series.example->revision},
          {"unit", series.unit},
          {"files", files},
          {"values", values},
          {"levels", levels}};
}

JsonOut group_object(const History& history, const ChangeGroup& group) {
  JsonOut object{{"heading", group_heading(history, group)},
                 {"also", also_changed_lines(group)},
                 {"bisect", bisect_command(history, group.front())}};
  for (const HistoryChange& change : group) {
    object["changes"].push_back(
        {{"series", change.series - history.series.data()},
         {"cells", change_cells(history, change)},
         {"accept", change.status == ChangeStatus::failing ? acceptance_line(change) : ""}});
  }
  return object;
}

}  // namespace

std::string history_page(const History& history) {
  JsonOut data{{"outcome", history_outcome_line(history)},
               {"passed", history.exit_code() == ExitCode::done},
               {"notes", history.notes}};
  for (const char* list : {"runs", "files", "groups", "unconfirmed", "ceilings", "series"}) {
    data[list] = JsonOut::array();
  }
  for (const HistoryRun& run : history.order.runs) {
    data["runs"].push_back({{"commit", run.commit}, {"date", run.date}});
  }
  for (std::size_t file = 0; file < history.inputs.files.size(); ++file) {
    data["files"].push_back({{"run", history.order.run_of_file[file]},
                             {"card", card_of(history.inputs.files[file].head.context)}});
  }
  for (const ChangeGroup& group : history.groups) {
    data["groups"].push_back(group_object(history, group));
  }
  for (const Unconfirmed& last : history.unconfirmed) {
    data["unconfirmed"].push_back(unconfirmed_line(history, last));
  }
  for (const HistoryChange& change : history.ceiling_changes) {
    data["ceilings"].push_back(ceiling_line(history, change));
  }
  const std::string json = json_with_lines(data, history.series, [&](const FittedSeries& series) {
    return plot_object(history, series);
  });
  return offline_page("history", json_element("history", json), history_script);
}

}  // namespace gpubench
