#include "src/io/codec.hpp"
#include "src/report/history/output.hpp"
#include "src/report/history/words.hpp"

namespace gpubench {
namespace {

JsonOut series_object(const History& history, const Series& series) {
  return {{"id", series.id},
          {"metric", series.metric},
          {"unit", series.unit},
          {"device", history.inputs.models[series.model]}};
}

JsonOut change_object(const History& history, const HistoryChange& change) {
  JsonOut object = series_object(history, *change.series);
  object.update({{"kind", encode(change.point.kind)},
                 {"first_commit", history.run_of(change.first()).commit},
                 {"change_percent", change.percent()},
                 {"before", change.before},
                 {"after", change.after},
                 {"first_date", history.run_of(change.first()).date},
                 {"first_file", history.file_of(change.first()).source},
                 {"good_commit", history.run_of(change.good()).commit},
                 {"bad_commit", history.run_of(change.bad()).commit}});
  return object;
}

JsonOut judged_change_object(const History& history, const HistoryChange& change,
                             std::size_t group) {
  JsonOut object = change_object(history, change);
  object.update({{"revision", change.series->example->revision},
                 {"status", encode(change.status)},
                 {"cause", encode(change.cause)},
                 {"group", group},
                 {"also_changed", JsonOut::array()}});
  for (const auto& [what, before, after] : change.also_changed) {
    object["also_changed"].push_back({{"what", what}, {"before", before}, {"after", after}});
  }
  if (const std::string command = bisect_command(history, change); !command.empty()) {
    object["bisect"] = command;
  }
  if (change.status == ChangeStatus::failing) {
    object["accept"] = acceptance_line(change);
  }
  return object;
}

}  // namespace

std::string history_json(const History& history) {
  JsonOut head{{"passed", history.exit_code() == ExitCode::done},
               {"ordered_by", encode(history.order.basis)},
               {"runs", history.order.runs.size()},
               {"threshold_percent", history.options.compare.threshold_percent},
               {"recent", history.options.recent_runs},
               {"notes", history.notes},
               {"ceilings", JsonOut::array()},
               {"unconfirmed", JsonOut::array()},
               {"changes", JsonOut::array()}};
  for (const HistoryChange& change : history.ceiling_changes) {
    head["ceilings"].push_back(change_object(history, change));
  }
  for (const Unconfirmed& last : history.unconfirmed) {
    JsonOut object = series_object(history, *last.series);
    object["commit"] = history.run_of(last.series->points.back()).commit;
    object["change_percent"] = last.percent;
    head["unconfirmed"].push_back(std::move(object));
  }
  std::vector<std::pair<const HistoryChange*, std::size_t>> changes;
  for (std::size_t group = 0; group < history.groups.size(); ++group) {
    for (const HistoryChange& change : history.groups[group]) {
      changes.emplace_back(&change, group);
    }
  }
  return json_with_lines(head, changes, [&](const auto& in_group) {
    return judged_change_object(history, *in_group.first, in_group.second);
  });
}

}  // namespace gpubench
