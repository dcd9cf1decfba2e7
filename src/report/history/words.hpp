// The wording that the renderings of a history share.
#pragma once

#include "src/analysis/history/history.hpp"
#include "src/support/table.hpp"

namespace gpubench {

// The id, with the metric unless it is the time, and with the GPU model if there are several.
std::string series_name(const History& history, const Series& series);

// "3f2a91c04b7e (2026-07-14)", or the file's name where it gives no commit.
std::string run_name(const History& history, const SeriesPoint& point);

// "Step at 3f2a91c04b7e (2026-07-14), after 9e0c1b77a2d4 (2026-07-13); cause: code"
std::string group_heading(const History& history, const ChangeGroup& group);

// The status, then the figures, then the series' name.
std::vector<Column> change_columns();
std::vector<std::string> change_cells(const History& history, const HistoryChange& change);

// What else changed with the group's worst change.
std::vector<std::string> also_changed_lines(const ChangeGroup& group);

// Empty unless it is a step between two commits, in files of gpubench.
std::string bisect_command(const History& history, const HistoryChange& change);

// For the file of --accepted.
std::string acceptance_line(const HistoryChange& change);

std::string unconfirmed_line(const History& history, const Unconfirmed& last);
std::string ceiling_line(const History& history, const HistoryChange& change);

// "FAIL: 1 failing, 3 old (35 series, 200 runs ordered by ancestry; threshold 2%, last 20 runs)"
std::string history_outcome_line(const History& history);

}  // namespace gpubench
