#include "src/analysis/history/run_order.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "src/support/dates.hpp"

namespace gpubench {
namespace {

// A commit that is measured again after this is a run of its own: it can confirm a slowdown, or
// show a change of the machine.
constexpr double one_night_s = 12 * 3600;

// The files of one commit, oldest first. One that names no commit stands alone.
struct FilesOfCommit {
  std::string commit;
  std::optional<std::size_t> rank;
  std::optional<double> committed_s;
  std::vector<std::size_t> files;
};

std::optional<double> seconds_or_midnight(const std::string& date) {
  const std::optional<double> seconds = seconds_of(date);
  return seconds ? seconds : seconds_of(date + "T00:00:00");
}

class RunOrderer {
 public:
  RunOrderer(const std::vector<HistoryFile>& files, std::vector<std::string>& notes)
      : files_(files), notes_(notes) {}

  RunOrder order(const Ancestry& ancestry) {
    read_dates();
    std::vector<FilesOfCommit> commits = by_commit(ancestry);
    std::ranges::stable_sort(commits, {}, [&](const FilesOfCommit& commit) {
      return commit.committed_s.value_or(dates_s_[commit.files.front()]);
    });
    follow_ancestry(commits);
    RunOrder order{.basis = basis_of(commits),
                   .run_of_file = std::vector<std::size_t>(files_.size())};
    for (const FilesOfCommit& commit : commits) {
      for (const std::size_t file : commit.files) {
        if (order.runs.empty() || order.runs.back().commit != commit.commit ||
            !belongs_to(order.runs.back(), file)) {
          order.runs.push_back({commit.commit, context_of(file).date});
        }
        order.runs.back().files.push_back(file);
        order.run_of_file[file] = order.runs.size() - 1;
      }
    }
    return order;
  }

 private:
  const Context& context_of(std::size_t file) const { return files_[file].head.context; }

  void read_dates() {
    for (const HistoryFile& file : files_) {
      const std::optional<double> seconds = seconds_or_midnight(file.head.context.date);
      if (!seconds && files_.size() > 1) {
        notes_.push_back(
            fmt::format("{}: its date '{}' is not ISO 8601, so it counts as the oldest",
                        file.head.source, file.head.context.date));
      }
      dates_s_.push_back(seconds.value_or(0));
    }
  }

  std::vector<FilesOfCommit> by_commit(const Ancestry& ancestry) const {
    std::vector<std::size_t> by_date(files_.size());
    std::iota(by_date.begin(), by_date.end(), 0);
    std::ranges::stable_sort(by_date, {}, [&](std::size_t file) { return dates_s_[file]; });
    std::vector<FilesOfCommit> commits;
    std::map<std::string, std::size_t> places;
    for (const std::size_t file : by_date) {
      FilesOfCommit named{context_of(file).measured_commit()};
      if (const auto known = ancestry.find(named.commit); known != ancestry.end()) {
        named = {known->second.hash, known->second.rank};
      }
      const std::size_t place =
          named.commit.empty() ? commits.size()
                               : places.try_emplace(named.commit, commits.size()).first->second;
      FilesOfCommit& commit =
          place == commits.size() ? commits.emplace_back(named) : commits[place];
      commit.files.push_back(file);
      if (!commit.committed_s) {
        commit.committed_s = seconds_or_midnight(context_of(file).commit_date);
      }
    }
    return commits;
  }

  // The commits that the repository knows change places among themselves.
  static void follow_ancestry(std::vector<FilesOfCommit>& commits) {
    std::vector<FilesOfCommit> known;
    std::ranges::copy_if(commits, std::back_inserter(known),
                         [](const FilesOfCommit& commit) { return commit.rank.has_value(); });
    std::ranges::sort(known, {}, &FilesOfCommit::rank);
    auto next = known.begin();
    for (FilesOfCommit& commit : commits) {
      if (commit.rank) {
        commit = std::move(*next++);
      }
    }
  }

  OrderedBy basis_of(const std::vector<FilesOfCommit>& commits) {
    const auto unknown =
        std::ranges::count(commits, std::optional<std::size_t>(), &FilesOfCommit::rank);
    const auto undated =
        std::ranges::count(commits, std::optional<double>(), &FilesOfCommit::committed_s);
    if (unknown < std::ssize(commits)) {
      if (unknown > 0) {
        notes_.push_back(
            fmt::format("the repository lacks {} of the {} commits, so those are placed by date; "
                        "fetch them, or "
                        "its whole history",
                        unknown, commits.size()));
      }
      return OrderedBy::ancestry;
    }
    if (undated > 0 && undated < std::ssize(commits)) {
      notes_.push_back(
          fmt::format("{} of the {} commits have no date, so those are placed by their first run's",
                      undated, commits.size()));
    }
    return undated < std::ssize(commits) ? OrderedBy::commit_date : OrderedBy::run_date;
  }

  // Files that may be of other builds only join if they hold other cases, as shards do.
  bool belongs_to(const HistoryRun& run, std::size_t file) const {
    const Context& context = context_of(file);
    const auto is_clean = [](const Context& of_file) {
      return !of_file.measured_commit().empty() &&
             of_file.build_name().find("-dirty") == std::string::npos;
    };
    const auto goes_with = [&](std::size_t other) {
      const std::vector<std::uint32_t>& timed = files_[other].timed;
      return (is_clean(context) && is_clean(context_of(other))) ||
             (!context.build.empty() && context.build == context_of(other).build) ||
             std::ranges::none_of(files_[file].timed, [&](std::uint32_t number) {
               return std::ranges::binary_search(timed, number);
             });
    };
    return dates_s_[file] - dates_s_[run.files.front()] < one_night_s &&
           std::ranges::all_of(run.files, goes_with);
  }

  const std::vector<HistoryFile>& files_;
  std::vector<std::string>& notes_;
  std::vector<double> dates_s_;
};

}  // namespace

RunOrder order_runs(const std::vector<HistoryFile>& files, const Ancestry& ancestry,
                    std::vector<std::string>& notes) {
  return RunOrderer(files, notes).order(ancestry);
}

}  // namespace gpubench
