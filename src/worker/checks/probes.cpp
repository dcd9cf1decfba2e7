#include "src/worker/checks/probes.hpp"

#include <algorithm>
#include <utility>

#include <gpubench/detail/statistics.hpp>

#include "src/worker/checks/overwrite.hpp"

namespace gpubench {
namespace {

bool can_vary(const ResultChecker& checker, const CaseBuffer& buffer) {
  if (!buffer.fill || buffer.may_be_cached) {
    return false;
  }
  if (buffer.holds_reals()) {
    return buffer.size >= 2;
  }
  // A few integers are likely to be sizes or pointers. Among ranks, any number of them may decide
  // what is sent where, so that other values would leave a rank waiting.
  constexpr std::int64_t min_integers = 64;
  return buffer.size >= min_integers && checker.body().ranks == nullptr;
}

// The start of each input, saved so that it can be given other values for a while.
class InputVariation {
 public:
  explicit InputVariation(ResultChecker& checker) : checker_(checker) {
    constexpr std::int64_t max_bytes = 256 << 20;
    for (const CaseBuffer& buffer : checker.buffers().all()) {
      if (can_vary(checker, buffer)) {
        saved_.emplace_back(checker.device().place(), buffer, 0, max_bytes);
      }
    }
  }

  void apply(int round) const {
    for (const SavedPart& saved : saved_) {
      fill_with_other_values(checker_.device().place(), saved.part(), saved.copy(), round);
    }
    wait_for_inputs();
  }

  void undo() const {
    for (const SavedPart& saved : saved_) {
      saved.restore();
    }
    wait_for_inputs();
  }

 private:
  // A call may read another rank's inputs.
  void wait_for_inputs() const {
    checker_.device().wait();
    wait_for_all(checker_.body().ranks);
  }

  ResultChecker& checker_;
  std::vector<SavedPart> saved_;
};

// A body is not bound to work on other values, so what it does with them is not held against it.
// If it faults, hangs or writes outside a buffer, the driver sees the phase, and runs the case
// again without these calls.
void with_other_inputs(ResultChecker& checker, const ProgressListener& listener,
                       const std::function<void(const InputVariation&)>& calls) {
  const InputVariation variation(checker);
  // The driver sees the phase of rank 0 alone, so all ranks enter and leave it together.
  wait_for_all(checker.body().ranks);
  listener({.phase = Phase::varying_inputs});
  wait_for_all(checker.body().ranks);
  calls(variation);
  checker.check_bands();
  wait_for_all(checker.body().ranks);
  variation.undo();
  listener({.phase = Phase::checking});
}

bool can_vary_inputs(const ResultChecker& checker) {
  const auto is_variable = [&](const CaseBuffer& buffer) { return can_vary(checker, buffer); };
  return checker.on_any_rank(!checker.checks().all.empty()) &&
         checker.on_any_rank(std::ranges::any_of(checker.buffers().all(), is_variable));
}

// A cache that looks at its inputs gives right results. It shows by being slower on values that it
// has not just seen than on the same values again.
bool is_slower_on_new_values(ResultChecker& checker, const InputVariation& variation,
                             double usual_us, const ColdCallTimer& time_us) {
  constexpr int tries = 5;
  // A CPU's branch predictor also learns the values, and no eviction clears it.
  const bool on_host = checker.device().place().on_host;
  const double factor = on_host ? 3 : 1.5;
  const double slack_us = on_host ? 200 : 2;
  for (int attempt = 0; attempt < tries; ++attempt) {
    const auto prepare = [&] {
      variation.undo();
      checker.set_up({});
      variation.apply(1 + attempt);
    };
    const double new_us = time_us(prepare);
    if (new_us <= factor * usual_us + slack_us || new_us <= factor * time_us(prepare) + slack_us) {
      return false;
    }
  }
  return true;
}

}  // namespace

void make_first_call_on_other_inputs(ResultChecker& checker, const ProgressListener& listener) {
  if (can_vary_inputs(checker)) {
    call_on_other_inputs(checker, listener);
  }
}

void call_on_other_inputs(ResultChecker& checker, const ProgressListener& listener) {
  checker.set_up({});
  with_other_inputs(checker, listener, [&](const InputVariation& variation) {
    variation.apply(0);
    checker.call_and_wait();
    checker.note_result_of_other_inputs();
  });
}

void check_for_late_cache(ResultChecker& checker, std::optional<std::uint64_t> steady_digest,
                          double usual_us, const ColdCallTimer& time_us,
                          const ProgressListener& listener) {
  const std::optional<std::uint64_t> early_digest = checker.result_of_other_inputs();
  const bool followed_inputs = early_digest && steady_digest && early_digest != steady_digest;
  if (!checker.on_any_rank(followed_inputs)) {
    return;
  }
  const auto is_result_unchanged = [&] {
    return checker.on_any_rank(followed_inputs && checker.digest_of_results() == steady_digest);
  };
  checker.check_bands();
  checker.buffers().refill_in_place();
  bool ignores_inputs = false;
  bool is_slower = false;
  with_other_inputs(checker, listener, [&](const InputVariation& variation) {
    bool is_first = true;
    is_slower = is_slower_on_new_values(checker, variation, usual_us, [&](const auto& prepare) {
      const double taken_us = time_us(prepare);
      if (std::exchange(is_first, false)) {
        checker.device().wait();
        ignores_inputs = is_result_unchanged();
      }
      return taken_us;
    });
    // Only the first call's values are known to change the result.
    if (ignores_inputs) {
      variation.undo();
      checker.set_up({});
      variation.apply(0);
      checker.call_and_wait();
      ignores_inputs = is_result_unchanged();
    }
  });
  if (ignores_inputs || is_slower) {
    throw WrongResult(
        std::string(ignores_inputs
                        ? "after many calls the result no longer follows the inputs"
                        : "a call is much quicker when its inputs are those of the last") +
        ", so it is cached; every call must do all of its work, or name the input in "
        "allow_caching()");
  }
}

bool profits_from_right_output(const ResultChecker& checker, const ColdCallTimer& time_us) {
  constexpr int pairs = 7;
  std::vector<double> poisoned_us;
  std::vector<double> right_us;
  for (int pair = 0; pair < pairs; ++pair) {
    poisoned_us.push_back(time_us([&] { checker.set_up({}); }));
    right_us.push_back(time_us([&] {
      checker.prepare(0);
      checker.device().wait();
    }));
    // Most calls show at once that they do not.
    if (pair > 0 && median_of(poisoned_us) <= 1.04 * median_of(right_us) + 0.2) {
      return false;
    }
  }
  return true;
}

}  // namespace gpubench
