#include "src/report/best_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>
#include <gpubench/error.hpp>

#include "src/analysis/environment_diff.hpp"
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
  int failed = 0;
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

bool are_shards_of_one_run(const Context& a, const Context& b) {
  return a.shard && b.shard && a.shard->index != b.shard->index &&
         std::tie(a.plan, a.build, a.shard->count) == std::tie(b.plan, b.build, b.shard->count);
}

// The files of each run.
std::vector<Files> with_shards_joined(const std::vector<Results>& files) {
  std::vector<Files> runs;
  for (const Results& file : files) {
    const auto run = std::ranges::find_if(runs, [&](const Files& parts) {
      return std::ranges::all_of(parts, [&](const Results* part) {
        return are_shards_of_one_run(part->context, file.context);
      });
    });
    (run == runs.end() ? runs.emplace_back() : *run).push_back(&file);
  }
  return runs;
}

// By benchmark, in the files' order of shapes.
std::map<std::string, std::vector<Contest>> contests_of(const Files& run,
                                                        const std::vector<std::string>& axes) {
  std::map<std::string, std::vector<Contest>> contests;
  std::map<std::string, std::size_t> positions;
  const auto enter = [&](const CaseResult& result) {
    Point shape = result.params;
    Point point;
    bool competes = result.has_failed() || (result.status == Status::ok && result.time_us);
    for (const std::string& axis : axes) {
      if (const Point::Entry* entry = find_axis(result.params, axis)) {
        point.set(entry->first, entry->second);
        shape = shape.without(entry->first);
        competes = competes && !is_yardstick(result.comparison_axis, *entry);
      }
    }
    if (!competes || point.empty()) {
      return;
    }
    std::vector<Contest>& own = contests[result.suite + "/" + result.benchmark];
    const auto [position, is_new] =
        positions.try_emplace(identity(result.suite, result.benchmark, shape), own.size());
    Contest& contest = is_new ? own.emplace_back(Contest{shape}) : own[position->second];
    if (result.has_failed()) {
      ++contest.failed;
    } else {
      contest.entrants.push_back({point, *result.time_us});
    }
  };
  for (const Results* file : run) {
    std::ranges::for_each(file->cases, enter);
  }
  std::erase_if(contests, [](const auto& entry) {
    return std::ranges::all_of(entry.second, [](const Contest& c) { return c.entrants.empty(); });
  });
  return contests;
}

// Too few samples for an interval stand for their range, and 5% more.
bool is_tie(const Times& first, const Times& second) {
  constexpr double slack = 1.05;
  return first.ci_high.value_or(slack * first.max.value_or(first.median)) >=
         second.ci_low.value_or(second.min.value_or(second.median) / slack);
}

std::vector<std::string> contest_row(Contest contest) {
  std::ranges::stable_sort(contest.entrants, {}, [](const Entrant& e) { return e.times.median; });
  std::vector<std::string> row{printable(point_text(contest.shape))};
  std::vector<std::string> notes;
  if (!contest.entrants.empty()) {
    const auto& [point, times] = contest.entrants.front();
    row.insert(row.end(), {printable(point_text(point)), time_text(times.median)});
    if (contest.entrants.size() > 1) {
      const auto& [next_point, next] = contest.entrants[1];
      row.push_back(printable(point_text(next_point)));
      row.push_back(times.median > 0 ? fmt::format("{:.3f} ×", next.median / times.median) : "");
      if (is_tie(times, next)) {
        notes.emplace_back("too close to call");
      }
    }
  }
  if (contest.failed > 0) {
    notes.push_back(fmt::format("{} failed", contest.failed));
  }
  row.resize(5);
  row.push_back(fmt::to_string(fmt::join(notes, ", ")));
  return row;
}

// Says which of several runs a table is of. One file of nvbench's may hold several devices.
std::string origin_of(const Files& run) {
  const std::string model = model_of(run.front()->context);
  return " in " + run.front()->source + (run.size() > 1 ? " and its other shards" : "") +
         (model.empty() ? "" : ", on " + model);
}

}  // namespace

std::string best_text(const std::vector<Results>& runs, const std::vector<std::string>& axes) {
  std::vector<std::string> names;
  std::ranges::transform(axes, std::back_inserter(names), trimmed);
  for (const std::string& axis : names) {
    require_axis_in_runs(runs, axis);
  }
  std::string text;
  const std::vector<Files> joined = with_shards_joined(runs);
  for (const Files& run : joined) {
    for (const auto& [benchmark, contests] : contests_of(run, names)) {
      Table table{.columns = {{"shape"},
                              {"fastest"},
                              {"median", Align::right},
                              {"runner-up"},
                              {"takes", Align::right},
                              {"note"}}};
      std::ranges::transform(contests, std::back_inserter(table.rows), contest_row);
      text += text.empty() ? "" : "\n";
      text += printable(benchmark + (joined.size() > 1 ? origin_of(run) : "")) + "\n";
      text += aligned_text(without_empty_columns(table));
    }
  }
  if (text.empty()) {
    throw UsageError("--best: no case with that axis has passed and has a time");
  }
  const Files files = files_of(runs);
  for (const auto& gaps : {incomplete_files(files, ""), absent_shards(files, "the run")}) {
    for (const std::string& gap : gaps) {
      text += printable(gap) + "\n";
    }
  }
  return text;
}

}  // namespace gpubench
