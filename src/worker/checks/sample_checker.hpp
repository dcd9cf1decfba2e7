// Checks the many calls that follow the first, at little cost: a result whose digest has passed
// before needs no second look.
#pragma once

#include <map>
#include <set>

#include "src/worker/checks/result_checker.hpp"

namespace gpubench {

class SampleChecker {
 public:
  // If not `checks`, samples are still prepared in the same way, so that they take the same time.
  SampleChecker(ResultChecker& checker, bool checks);

  // Call it once the first result has passed. From here, the guard bands get a new poison for each
  // call, until all have been tried.
  void begin();

  // Poisons the outputs, and runs the body's hooks.
  void prepare_sample(std::int64_t number);
  // Judges that sample if it can. If the body carries state, may make an untimed call instead.
  void check_sample();
  // Makes an untimed call for each band poison that the samples were too few to try.
  void try_remaining_band_poisons();
  // Checks bands and inputs, and one more call unless the latest call has passed by its digest.
  void check_last_call();
  void note_many_unchecked_calls() { latest_has_passed_ = false; }

  // Hot samples must find the cache as the call before left it, which poison and digests undo. So
  // each then follows an untimed call, and only a few bytes of its outputs are poisoned.
  void keep_cache_hot(bool poison_is_sparse);
  bool would_disturb_cache(std::int64_t cache_bytes) const;

  // Whether the poison is queued with no wait, so that it overwrites the result of work that starts
  // early on another stream, and check_sample() sees that.
  bool poison_is_only_queued() const { return !waits_for_poison_ && judges_samples(); }

  // What the real inputs give, in turn 0 and on NaN poison, if the last few calls have repeated
  // their results bit for bit.
  std::optional<std::uint64_t> steady_digest() const;

 private:
  bool judges_samples() const { return has_checks_ && !needs_own_calls_; }
  bool digest_suffices() const;
  bool can_afford(double cost_s) const;
  bool must_check_in_full(bool is_first_of_its_kind);
  bool note_digest(std::uint64_t digest);
  void judge_call(const std::string& occasion);
  void check_extra_call(const std::string& occasion);
  void check_untimed_call(const std::string& occasion);
  void study_resets();
  bool scratch_has_changed();
  void next_band_poison();
  void end_band_poison();

  ResultChecker& checker_;
  bool checks_;
  bool has_checks_;
  bool needs_own_calls_;
  std::vector<const CaseBuffer*> poisoned_;
  bool waits_for_poison_;
  bool resets_each_sample_ = false;
  bool is_hot_ = false;
  bool poison_is_sparse_ = false;
  bool cache_is_disturbed_ = true;

  CallSetup setup_;                       // of the latest call
  bool latest_has_passed_ = false;        // by its digest
  std::vector<BandPoison> band_poisons_;  // those still to come, the next one last
  std::int64_t samples_ = 0;
  std::set<std::pair<std::int64_t, std::uint64_t>> passed_;          // turns and digests
  std::map<std::pair<std::int64_t, Poison>, std::uint64_t> latest_;  // digests
  std::int64_t repeats_ = 0;
  std::int64_t changes_ = 0;
  std::int64_t repeats_in_a_row_ = 0;
  std::int64_t surprises_ = 0;
  std::optional<std::uint64_t> scratch_digest_;  // of the first result, while it is worth watching
  std::int64_t scratch_repeats_ = 0;
  std::int64_t scratch_changes_ = 0;

  double start_s_ = system_clock().now_s();
  double spent_s_ = 0;  // on checks that were made because there was time
  double allowance_s_ = 0;
  double extra_call_cost_s_ = 0;
};

}  // namespace gpubench
