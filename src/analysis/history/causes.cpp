#include "src/analysis/history/causes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <gpubench/detail/units.hpp>

namespace gpubench {
namespace {

// A plain copy or read beside a benchmark's kernels, as yardsticks.hpp gives.
bool is_yardstick(const Series& series) {
  const Value* variant = series.is_time() ? series.example->params.find("variant") : nullptr;
  return variant != nullptr && (variant->spelled() == "copy" || variant->spelled() == "read");
}

// Whether `other` happened with `change`, in its direction, and is large enough to explain it.
bool explains(const HistoryChange& other, const HistoryChange& change) {
  constexpr double min_share = 1.0 / 3;
  const double rise = std::log(other.after / other.before) * (other.series->is_time() ? 1 : -1);
  return other.series->model == change.series->model && other.point.kind == change.point.kind &&
         other.good().run < change.bad().run && change.good().run < other.bad().run &&
         rise / std::log(change.after / change.before) > min_share;
}

class CauseFinder {
 public:
  CauseFinder(const std::vector<HistoryChange>& changes, const History& history)
      : history_(history), yardsticks_of_model_(history.inputs.models.size()) {
    for (const HistoryFile& file : history.inputs.files) {
      auto& facts = facts_of_file_.emplace_back(stated_facts(file.head.context));
      // These differ in every run. gpubench's own commit counts where it is not the project's.
      if (facts.erase("project_commit") == 0) {
        facts.erase("commit");
      }
      facts.erase("setting pairing");
    }
    for (const FittedSeries& series : history.series) {
      yardsticks_of_model_[series.model] += is_yardstick(series) ? 1 : 0;
    }
    std::ranges::copy_if(changes, std::back_inserter(yardstick_changes_),
                         [](const HistoryChange& change) { return is_yardstick(*change.series); });
  }

  void find_cause(HistoryChange& change) const {
    std::vector<Difference>& also = change.also_changed;
    also = changed_facts(change);
    // Over the length of a drift, something is bound to have been upgraded.
    const bool has_new_environment =
        change.point.kind == ChangeKind::step && std::ranges::any_of(also, [](auto& difference) {
          return !difference.what.starts_with("label ");
        });
    const bool moved_with_machine = change.series->is_time() && add_moved_references(change);
    const std::string& build = history_.file_of(change.good()).context.build;
    const bool is_same_build =
        !build.empty() && build == history_.file_of(change.bad()).context.build;
    if (is_same_build) {
      also.push_back({"build", build, "the same"});
    }
    add_kernel_resources(change);
    change.cause =
        has_new_environment || moved_with_machine || is_same_build ? Cause::machine : Cause::code;
  }

 private:
  // Empty where a file does not say.
  std::vector<std::string> values_of_fact(const std::string& what,
                                          std::span<const SeriesPoint> points) const {
    std::vector<std::string> values;
    for (const SeriesPoint& point : points) {
      const auto& facts = facts_of_file_[point.observation.file];
      values.push_back(facts.contains(what) ? facts.at(what) : "");
    }
    return values;
  }

  // Those with no value that occurs both before and after the change. So neither a pool's cards
  // count, nor a host whose name is new in every run.
  std::vector<Difference> changed_facts(const HistoryChange& change) const {
    const std::span<const SeriesPoint> points = change.series->points;
    const ChangePoint& point = change.point;
    const std::size_t level_begin =
        std::min(change.series->fit.segments[std::max<std::size_t>(point.segment, 1) - 1].begin,
                 point.earliest - 1);
    const std::size_t level_end = std::max(change.segment().end, point.latest + 1);
    const auto& old_facts = facts_of_file_[change.good().observation.file];
    std::vector<Difference> differences;
    for (const auto& [what, value] : facts_of_file_[change.bad().observation.file]) {
      const bool names_card = what == "card" || what == "host";
      if (!old_facts.contains(what) || old_facts.at(what) == value ||
          (names_card && point.kind == ChangeKind::drift)) {
        continue;
      }
      const std::size_t begin = names_card ? 0 : level_begin;
      const auto before = values_of_fact(what, points.subspan(begin, point.earliest - begin));
      const auto after =
          values_of_fact(what, points.subspan(point.latest, level_end - point.latest));
      const std::set<std::string> earlier(before.begin(), before.end());
      const bool is_always_new = before.size() > 1 && earlier.size() == before.size();
      if (!is_always_new && std::ranges::none_of(after, [&](const std::string& later) {
            return earlier.contains(later);
          })) {
        differences.push_back({what, old_facts.at(what), value});
      }
    }
    return differences;
  }

  // Returns whether a ceiling, or most of the yardsticks, moved with it.
  bool add_moved_references(HistoryChange& change) const {
    const std::size_t known = change.also_changed.size();
    for (const HistoryChange& ceiling : history_.ceiling_changes) {
      if (explains(ceiling, change)) {
        change.also_changed.push_back({"ceiling " + ceiling.series->id, figure_text(ceiling.before),
                                       figure_text(ceiling.after)});
      }
    }
    std::set<const Series*> moved;
    const HistoryChange* example = nullptr;
    for (const HistoryChange& yardstick : yardstick_changes_) {
      if (explains(yardstick, change)) {
        moved.insert(yardstick.series);
        example = &yardstick;
      }
    }
    if (example != nullptr && 2 * moved.size() >= yardsticks_of_model_[change.series->model]) {
      change.also_changed.push_back({"yardstick " + example->series->id, time_text(example->before),
                                     time_text(example->after)});
    }
    return change.also_changed.size() > known;
  }

  void add_kernel_resources(HistoryChange& change) const {
    const KernelResources& before = history_.inputs.resources[change.good().observation.resources];
    const KernelResources& after = history_.inputs.resources[change.bad().observation.resources];
    for (const Difference& figure :
         {Difference{"registers", before.registers, after.registers},
          Difference{"shared bytes", before.shared_bytes, after.shared_bytes}}) {
      if (!figure.base.empty() && !figure.next.empty() && figure.base != figure.next) {
        change.also_changed.push_back(figure);
      }
    }
  }

  const History& history_;
  std::vector<std::map<std::string, std::string>> facts_of_file_;
  std::vector<std::size_t> yardsticks_of_model_;
  std::vector<HistoryChange> yardstick_changes_;
};

}  // namespace

std::vector<ChangeGroup> group_by_cause(std::vector<HistoryChange> changes,
                                        const History& history) {
  const CauseFinder finder(changes, history);
  // Changes whose run is certain found the groups, and the others join one within their range.
  std::ranges::stable_sort(changes, {}, [](const HistoryChange& change) {
    return change.bad().run - change.good().run;
  });
  std::map<std::tuple<std::size_t, ChangeKind, Cause>, std::map<std::size_t, ChangeGroup>> by_run;
  for (HistoryChange& change : changes) {
    finder.find_cause(change);
    auto& alike = by_run[{change.series->model, change.point.kind, change.cause}];
    auto group = alike.find(change.first().run);
    if (group == alike.end() && change.point.kind == ChangeKind::step) {
      group = alike.upper_bound(change.good().run);
    }
    const bool is_in_range = group != alike.end() && group->first <= change.bad().run;
    (is_in_range ? group->second : alike[change.first().run]).push_back(std::move(change));
  }
  std::vector<ChangeGroup> groups;
  for (auto& [kind, alike] : by_run) {
    for (auto& [run, group] : alike) {
      std::ranges::stable_sort(group, {}, [](const HistoryChange& change) {
        return std::pair(change.status, -std::abs(change.percent()));
      });
      groups.push_back(std::move(group));
    }
  }
  std::ranges::stable_sort(groups, {}, [&](const ChangeGroup& group) {
    return std::pair(group.front().status, history.order.runs.size() - group.front().first().run);
  });
  return groups;
}

}  // namespace gpubench
