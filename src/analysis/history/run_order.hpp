// Puts the files of a history in order, and joins those that make one run.
#pragma once

#include <map>

#include "src/analysis/history/series.hpp"

namespace gpubench {

// What a repository knows of the commits that the files name, by their spelling there.
struct KnownCommit {
  std::string hash;
  std::size_t rank = 0;  // above those of its ancestors
};
using Ancestry = std::map<std::string, KnownCommit>;

// The shards and repeats of one build, from one night.
struct HistoryRun {
  std::string commit;  // empty if the files do not say
  std::string date;
  std::vector<std::size_t> files;
};

enum class OrderedBy { ancestry, commit_date, run_date };
constexpr auto names_of(OrderedBy /*tag*/) {
  return std::array<std::string_view, 3>{"ancestry", "commit date", "run date"};
}

struct RunOrder {
  OrderedBy basis = OrderedBy::run_date;
  std::vector<HistoryRun> runs;  // oldest first
  std::vector<std::size_t> run_of_file;
};

// `notes` gains a line for each kind of file that had to be placed in another way.
RunOrder order_runs(const std::vector<HistoryFile>& files, const Ancestry& ancestry,
                    std::vector<std::string>& notes);

}  // namespace gpubench
