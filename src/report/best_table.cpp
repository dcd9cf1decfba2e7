#include "src/report/best_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>
#include <gpubench/error.hpp>

#include "src/analysis/file_selection.hpp"
#include "src/model/case_id.hpp"
#include "src/model/search_space.hpp"
#include "src/support/table.hpp"

namespace gpubench {
namespace {

struct Entrant {
  Point point;  // of the axes that compete
  Times times;
};

// The cases that differ only along those axes.
struct Contest {
  Point shape;
  std::vector<Entrant> entrants;
};

void require_axis_in_runs(const std::vector<Results>& runs, const std::string& axis) {
  std::set<std::string> known;
  for (const Results& run : runs) {
    for (const CaseResult& result : run.cases) {
      if (find_axis(result.params, axis) != nullptr) {
        return;
      }
      std::ranges::for_each(result.params, [&](const auto& entry) { known.insert(entry.first); });
    }
  }
  throw UsageError(fmt::format("--best: no case has an axis '{}'; {}", axis,
                               suggestion(axis, {known.begin(), known.end()})));
}

// By benchmark, in the file's order of shapes.
std::map<std::string, std::vector<Contest>> contests_of(const Results& run,
                                                        const std::vector<std::string>& axes) {
  std::map<std::string, std::vector<Contest>> contests;
  std::map<std::string, std::size_t> positions;
  for (const CaseResult& result : run.cases) {
    Point shape = result.params;
    Point point;
    bool competes = result.status == Status::ok && !result.has_failed() && result.time_us;
    for (const std::string& axis : axes) {
      if (const Point::Entry* entry = find_axis(result.params, axis)) {
        point.set(entry->first, entry->second);
        shape = shape.without(entry->first);
        competes = competes && !is_yardstick(result.comparison_axis, *entry);
      }
    }
    if (!competes || point.empty()) {
      continue;
    }
    std::vector<Contest>& own = contests[result.suite + "/" + result.benchmark];
    const auto [position, is_new] =
        positions.try_emplace(identity(result.suite, result.benchmark, shape), own.size());
    (is_new ? own.emplace_back(Contest{shape}) : own[position->second])
        .entrants.push_back({point, *result.time_us});
  }
  return contests;
}

std::vector<std::string> contest_row(Contest contest) {
  std::ranges::stable_sort(contest.entrants, {}, [](const Entrant& e) { return e.times.median; });
  const auto& [point, times] = contest.entrants.front();
  std::vector<std::string> row{printable(point_text(contest.shape)), printable(point_text(point)),
                               time_text(times.median)};
  if (contest.entrants.size() > 1) {
    const auto& [next_point, next] = contest.entrants[1];
    const bool is_tie = times.ci_high.value_or(times.median) >= next.ci_low.value_or(next.median);
    row.insert(row.end(),
               {printable(point_text(next_point)),
                times.median > 0 ? fmt::format("{:.3f} ×", next.median / times.median) : "",
                is_tie ? "too close to call" : ""});
  }
  row.resize(6);
  return row;
}

}  // namespace

std::string best_text(const std::vector<Results>& runs, const std::vector<std::string>& axes) {
  std::vector<std::string> names;
  std::ranges::transform(axes, std::back_inserter(names), trimmed);
  for (const std::string& axis : names) {
    require_axis_in_runs(runs, axis);
  }
  std::string text;
  for (const Results& run : runs) {
    for (const auto& [benchmark, contests] : contests_of(run, names)) {
      Table table{.columns = {{"shape"},
                              {"fastest"},
                              {"median", Align::right},
                              {"runner-up"},
                              {"takes", Align::right},
                              {"note"}}};
      std::ranges::transform(contests, std::back_inserter(table.rows), contest_row);
      text += text.empty() ? "" : "\n";
      text += printable(runs.size() > 1 ? benchmark + " in " + run.source : benchmark) + "\n";
      text += aligned_text(without_empty_columns(table));
    }
  }
  if (text.empty()) {
    throw UsageError("--best: no case with that axis has passed and has a time");
  }
  return text;
}

}  // namespace gpubench
