#include "src/driver/bisect/bisect.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>

#include "src/analysis/pair_changes.hpp"
#include "src/driver/bisect/commit_build.hpp"
#include "src/report/comparison_words.hpp"
#include "src/support/git.hpp"
#include "src/support/interruption.hpp"

namespace gpubench {
namespace {

using PairedAttempts = PairedSchedule::Attempts;

// What the pairs of two builds show of one case.
struct Finding {
  CaseSpec spec;
  PairChanges pairs;

  std::string text() const {
    return fmt::format("{} ± {:.2f}% in {} pairs", percent_text(100 * std::expm1(pairs.change())),
                       100 * pairs.margin() * std::exp(pairs.change()), pairs.count());
  }
};

class Bisection {
 public:
  explicit Bisection(const BisectOptions& options)
      : options_(options), repository_(options.repository) {}

  ExitCode run() {
    const std::string good = repository_.resolve("--good", trimmed(options_.good));
    const std::string bad = repository_.resolve("--bad", trimmed(options_.bad));
    if (good == bad || !repository_.is_ancestor(good, bad)) {
      throw UsageError("--good must be an earlier commit in the history of --bad");
    }
    remove_abandoned_worktrees(repository_);
    good_commits_ = {good};
    good_ = build_end("--good", good);
    bad_ = build_end("--bad", bad);
    if (!compare_ends()) {
      return ExitCode::verdict;
    }
    while (const std::optional<std::string> commit = next_candidate()) {
      test(*commit);
    }
    const std::vector<std::string> suspects = repository_.suspects(bad_->commit(), good_commits_);
    if (suspects.size() > 1) {
      std::string text = "No single commit can be named, as some cannot be timed. It is one of:\n";
      for (const std::string& commit : suspects) {
        text += "  " + printable(repository_.describe(commit)) + "\n";
      }
      print_output(text);
      return ExitCode::verdict;
    }
    return confirm();
  }

 private:
  double threshold() const { return std::log1p(options_.threshold_percent / 100); }

  std::string subject() const { return printable(trimmed(ends_.spec.id + " " + options_.metric)); }

  std::unique_ptr<CommitBuild> build_end(const std::string& flag, const std::string& commit) const {
    std::unique_ptr<CommitBuild> build;
    try {
      build = std::make_unique<CommitBuild>(repository_, commit, options_);
    } catch (const CannotBeTimed& problem) {
      throw UsageError(fmt::format("{} {} {}", flag, short_commit(commit), problem.what()));
    }
    const std::vector<DeviceRecord>& devices = build->context().devices;
    if (same_name(trimmed(options_.run.device), "auto") && !devices.empty() &&
        devices.front().backend == "host") {
      throw MachineError("there is no GPU here; if the CPU is meant, add --device host");
    }
    return build;
  }

  std::unique_ptr<CommitBuild> build_candidate(const std::string& commit) const {
    auto build = std::make_unique<CommitBuild>(repository_, commit, options_);
    build->keep_only(ends_.spec);
    return build;
  }

  // One finding for each case that has a pair. Throws CannotBeTimed if there is none.
  std::vector<Finding> measure(CommitBuild& earlier, CommitBuild& later,
                               const std::function<bool(const PairChanges&)>& is_enough) const {
    std::map<std::string, Finding> by_id;
    bool was_disturbed = false;
    const std::string reason =
        earlier.measure_against(later, [&](const PairedAttempts& base, const PairedAttempts& next) {
          const PairChanges pairs(base, next, options_.metric);
          if (pairs.lacks_metric()) {
            return true;
          }
          by_id.insert_or_assign(next.back().id, Finding{next.back(), pairs});
          was_disturbed = was_disturbed || pairs.is_mostly_disturbed();
          return was_disturbed || is_enough(pairs);
        });
    if (was_disturbed) {
      throw MachineError("most pairs were disturbed; bisect on a cool, idle GPU");
    }
    std::vector<Finding> findings;
    for (const auto& [id, finding] : by_id) {
      // A case that failed after a few pairs says nothing.
      if (is_enough(finding.pairs)) {
        findings.push_back(finding);
      }
    }
    if (findings.empty()) {
      throw CannotBeTimed("cannot be timed: " +
                          (!reason.empty() ? reason
                           : options_.metric.empty()
                               ? "the builds have no selected case in common"
                               : fmt::format("no selected case has the metric '{}' in both builds",
                                             options_.metric)));
    }
    return findings;
  }

  // Chooses the case to follow: the one that got worse most clearly, else one that got better.
  bool compare_ends() {
    std::size_t pairs_of_first_answer = max_pairs;
    std::vector<Finding> findings;
    try {
      findings = measure(*good_, *bad_, [&](const PairChanges& pairs) {
        if (pairs.is_sized(threshold()) && pairs.differs(threshold()) && pairs.is_worse()) {
          pairs_of_first_answer = std::min(pairs_of_first_answer, pairs.count());
        }
        return pairs.is_sized(threshold()) || pairs.count() >= pairs_of_first_answer;
      });
    } catch (const CannotBeTimed& problem) {
      throw UsageError(fmt::format("--good against --bad {}", problem.what()));
    }
    ends_ = std::ranges::max(findings, {}, [&](const Finding& finding) {
      const PairChanges& pairs = finding.pairs;
      return std::tuple(pairs.differs(threshold()), pairs.is_worse(),
                        std::abs(pairs.change()) / pairs.margin());
    });
    if (!ends_.pairs.differs(threshold())) {
      print_output(fmt::format(
          "The two ends do not differ by more than the noise and {}%, so no commit is to blame.\n"
          "  {}: {}\n",
          options_.threshold_percent, subject(), ends_.text()));
      const std::string& digest = good_->context().build;
      if (!digest.empty() && digest == bad_->context().build) {
        print_note(
            options_.run.script.path.empty()
                ? "both ends ran the same executable; --program should name what --build makes"
                : "both ends ran the same script, and imported the same code");
      }
      return false;
    }
    print_note(fmt::format("the ends differ by {}: {}", ends_.text(), subject()));
    good_->keep_only(ends_.spec);
    bad_->keep_only(ends_.spec);
    return true;
  }

  // Commits that do not build come in stretches, so after each one the next lies twice as far off.
  std::optional<std::string> next_candidate() const {
    std::vector<std::string> open = repository_.suspects(bad_->commit(), good_commits_);
    std::erase(open, bad_->commit());
    const std::size_t skipped = std::erase_if(open, [&](const std::string& commit) {
      return std::ranges::find(skipped_, commit) != skipped_.end();
    });
    if (open.empty()) {
      return std::nullopt;
    }
    const std::size_t distance = (std::size_t{1} << std::min<std::size_t>(skipped, 20)) - 1;
    return open[std::min(distance, open.size() / 2)];
  }

  void test(const std::string& commit) {
    try {
      std::unique_ptr<CommitBuild> candidate = build_candidate(commit);
      const Finding finding = measure(*good_, *candidate, [&](const PairChanges& pairs) {
                                return pairs.has_change(ends_.pairs).has_value();
                              }).front();
      const bool is_bad = *finding.pairs.has_change(ends_.pairs);
      print_note(fmt::format("{} is {}: {}", short_commit(commit), is_bad ? "bad" : "good",
                             percent_text(100 * std::expm1(finding.pairs.change()))));
      if (!is_bad) {
        good_commits_.push_back(commit);
      }
      (is_bad ? bad_ : last_good_) = std::move(candidate);
    } catch (const CannotBeTimed& problem) {
      print_note(fmt::format("{} is skipped, as it {}", short_commit(commit), problem.what()));
      skipped_.push_back(commit);
    }
  }

  // With fresh pairs, so that a wrong turn in the search cannot blame a commit.
  Finding against_parent(const std::string& parent) const {
    std::unique_ptr<CommitBuild> rebuilt;
    CommitBuild* build = parent == good_->commit() ? good_.get() : last_good_.get();
    if (build == nullptr || build->commit() != parent) {
      rebuilt = build_candidate(parent);
      build = rebuilt.get();
    }
    return measure(
               *build, *bad_,
               [&](const PairChanges& pairs) { return pairs.is_sized(min_confirming_change()); })
        .front();
  }

  double min_confirming_change() const {
    return std::min(threshold(), std::abs(ends_.pairs.change()) / 2);
  }

  ExitCode confirm() const {
    const std::string parent = repository_.parents_of(bad_->commit()).front();
    const std::string name = printable(repository_.describe(bad_->commit()));
    Finding step;
    try {
      step = against_parent(parent);
    } catch (const CannotBeTimed& problem) {
      print_output(fmt::format("The search ended at {}, but this is not confirmed: its parent {}\n",
                               name, printable(problem.what())));
      return ExitCode::verdict;
    }
    const std::string figures =
        fmt::format("  {}\n  against its parent: {}\n  between the ends:   {}\n", subject(),
                    step.text(), ends_.text());
    const double share = step.pairs.change() / ends_.pairs.change();
    const bool is_a_part = std::abs(ends_.pairs.change() - step.pairs.change()) >
                               std::hypot(ends_.pairs.margin(), step.pairs.margin()) &&
                           share < 0.8;
    constexpr double min_share = 0.25;  // below it, no one commit is to blame
    if (!step.pairs.differs(min_confirming_change()) || share < 0 ||
        (is_a_part && share < min_share)) {
      print_output(fmt::format(
          "The search ended at {}, but this is not confirmed: the change may be spread over many "
          "commits.\n{}",
          name, figures));
      return ExitCode::verdict;
    }
    print_output(fmt::format(
        "{} is the first {} commit\n  {}\n{}{}", bad_->commit(),
        ends_.pairs.is_worse() ? "bad" : "better", name, figures,
        is_a_part ? "  Other commits hold the rest; bisect before and after this one.\n" : ""));
    return ExitCode::done;
  }

  const BisectOptions& options_;
  Repository repository_;
  // No more than these three builds and a candidate are on disk at once.
  std::unique_ptr<CommitBuild> good_;  // the end, with which every candidate is paired
  std::unique_ptr<CommitBuild> last_good_;
  std::unique_ptr<CommitBuild> bad_;  // the earliest so far
  std::vector<std::string> good_commits_;
  std::vector<std::string> skipped_;
  Finding ends_;
};

}  // namespace

ExitCode bisect(BisectOptions options) {
  if (options.run.selection.names_nothing()) {
    throw UsageError("say which case changed, as in: --case ID, or --suite NAME to try them all");
  }
  if (trimmed(options.program).empty()) {
    throw UsageError("--program is empty; name what --build makes");
  }
  options.metric = same_name(trimmed(options.metric), "time") ? "" : trimmed(options.metric);
  require_consistent(options.run);
  choose_cache_for_graphs(options.run);
  catch_interruptions(false);
  try {
    return Bisection(options).run();
  } catch (const Interrupted&) {
    print_note("interrupted; the worktrees are removed");
    return ExitCode::interrupted;
  }
}

}  // namespace gpubench
