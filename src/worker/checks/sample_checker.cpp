#include "src/worker/checks/sample_checker.hpp"

#include <algorithm>

#include "src/worker/checks/carried_state.hpp"
#include "src/worker/checks/overwrite.hpp"

namespace gpubench {
namespace {

constexpr double cheap_check_s = 0.005;      // such a check runs whenever a result is new
constexpr double costly_checks_share = 0.3;  // of the case's other time
constexpr double band_checks_allowance_s = 0.1;
constexpr std::int64_t max_surprises = 3;
constexpr std::size_t max_remembered_digests = 10'000;

// A check may hold only after a reset, or after the reference call for its turn.
bool checks_need_own_calls(const ResultChecker& checker) {
  const Checks& checks = checker.checks();
  return !checks.resets.empty() || (!checks.reference_calls.empty() && checker.body().turns > 1);
}

}  // namespace

SampleChecker::SampleChecker(ResultChecker& checker, bool checks)
    : checker_(checker),
      checks_(checks),
      has_checks_(checks && checker.on_any_rank(!checker.checks().all.empty())),
      needs_own_calls_(checker.on_any_rank(checks_need_own_calls(checker))),
      poisoned_(checker.buffers().with_role(BufferRole::output)),
      // The host may write pinned memory, and a hook may use any stream.
      waits_for_poison_(!checker.body().hooks.empty() ||
                        std::ranges::any_of(poisoned_, &CaseBuffer::is_pinned)) {}

// Not if the checks look elsewhere, or must be run by all ranks together.
bool SampleChecker::digest_suffices() const {
  return checker_.coverage().covers_any && checker_.body().ranks == nullptr;
}

bool SampleChecker::can_afford(double cost_s) const {
  const double other_s = system_clock().now_s() - start_s_ - spent_s_;
  return !checker_.on_any_rank(spent_s_ + cost_s > costly_checks_share * other_s + allowance_s_);
}

void SampleChecker::study_resets() {
  const std::size_t outputs = poisoned_.size();
  poisoned_ = outputs_without_state(checker_);
  const bool has_resets = checks_ && !checker_.checks().resets.empty();
  if (checker_.body().ranks != nullptr) {
    // Digests do not judge samples here, but a call that leaves its output unwritten still fails.
    if (checker_.on_any_rank(has_resets && !poisoned_.empty())) {
      repeats_without_reset(checker_, poisoned_);
    }
  } else if (has_resets && digest_suffices() && repeats_without_reset(checker_, poisoned_) &&
             checker_.body().turns == 1) {
    needs_own_calls_ = false;
    // The outputs that the hooks write cannot be poisoned, and would otherwise be right already.
    resets_each_sample_ = poisoned_.size() < outputs;
  }
}

void SampleChecker::begin() {
  if (checks_) {
    scratch_digest_ = checker_.digest_of_small_scratch();
  }
  study_resets();
  if (checks_) {
    note_digest(checker_.last_checked_digest());
    passed_.emplace(0, checker_.last_checked_digest());
    extra_call_cost_s_ = checker_.check_cost_s();
    allowance_s_ = band_checks_allowance_s;
    if (judges_samples() && digest_suffices() && 3 * checker_.check_cost_s() > allowance_s_) {
      check_untimed_call("on a repeated call, ");  // shows whether the last bits vary
    }
    if (checker_.on_any_rank(!checker_.bands().all().empty())) {
      band_poisons_ = {BandPoison::nan, BandPoison::ordinary, BandPoison::huge_negative,
                       BandPoison::huge};
      next_band_poison();
    }
    // Where a digest can judge a call, the first samples serve as these calls.
    if (!judges_samples() || !digest_suffices() || changes_ > 0) {
      try_remaining_band_poisons();
    }
  }
}

void SampleChecker::next_band_poison() {
  checker_.bands().fill(band_poisons_.back());
  band_poisons_.pop_back();
  if (band_poisons_.empty()) {
    allowance_s_ = spent_s_;
  }
}

void SampleChecker::end_band_poison() {
  if (!band_poisons_.empty()) {
    checker_.check_bands();
    next_band_poison();
  }
}

void SampleChecker::try_remaining_band_poisons() {
  while (!band_poisons_.empty()) {
    check_untimed_call("on a repeated call, ");
    end_band_poison();
  }
}

void SampleChecker::keep_cache_hot(bool poison_is_sparse) {
  is_hot_ = true;
  poison_is_sparse_ = poison_is_sparse;
}

bool SampleChecker::would_disturb_cache(std::int64_t cache_bytes) const {
  std::int64_t all_bytes = 0;
  std::int64_t result_bytes = 0;
  for (const CaseBuffer& buffer : checker_.buffers().all()) {
    all_bytes += buffer.bytes();
    result_bytes += buffer.role == BufferRole::output ? buffer.bytes() : 0;
  }
  return all_bytes > cache_bytes / 4 && result_bytes > cache_bytes / 256;
}

void SampleChecker::prepare_sample(std::int64_t number) {
  const std::int64_t turns = checker_.body().turns;
  if (is_hot_ && (poison_is_sparse_ || cache_is_disturbed_)) {
    checker_.prepare(number + turns - 1);
    checker_.call_and_wait();
  }
  cache_is_disturbed_ = false;
  setup_ = {number % turns, ++samples_ % 2 == 0 ? Poison::nan : Poison::huge};
  const Place place = checker_.device().place();
  const auto byte = static_cast<unsigned char>(setup_.poison);
  const auto poison = [&](ByteRange range) {
    if (poison_is_sparse_) {
      set_sparse_bytes(place, range, byte, samples_);
    } else {
      set_bytes(place, range.data, byte, range.bytes);
    }
  };
  for (const CaseBuffer* output : poisoned_) {
    poison({output->data, output->bytes()});
  }
  checker_.body().returned.release(setup_.poison, poison);
  if (waits_for_poison_ && !poisoned_.empty()) {
    checker_.device().wait();
  }
  if (resets_each_sample_) {
    std::ranges::for_each(checker_.checks().resets, [](const auto& reset) { reset(); });
    checker_.device().wait();
  }
  checker_.prepare(number);
}

// Returns whether this is the first call of its turn and poison.
bool SampleChecker::note_digest(std::uint64_t digest) {
  const auto [latest, is_first] = latest_.try_emplace({setup_.turn, setup_.poison}, digest);
  if (!is_first) {
    const bool repeats = std::exchange(latest->second, digest) == digest;
    ++(repeats ? repeats_ : changes_);
    repeats_in_a_row_ = repeats ? repeats_in_a_row_ + 1 : 0;
  }
  return is_first;
}

// A new result from a body that repeats itself is just what a race looks like, so it is worth any
// cost. If a few such have passed, it is the last bits that vary.
bool SampleChecker::must_check_in_full(bool is_first_of_its_kind) {
  if (checker_.body().ranks != nullptr) {
    return false;
  }
  return checker_.check_cost_s() <= cheap_check_s ||
         (digest_suffices() && changes_ <= repeats_ &&
          (is_first_of_its_kind || surprises_++ < max_surprises));
}

// A check() may read scratch, so a change there needs a full check; unless scratch keeps changing.
bool SampleChecker::scratch_has_changed() {
  if (!scratch_digest_ || setup_.turn != 0) {
    return false;
  }
  if (checker_.digest_of_small_scratch() == scratch_digest_) {
    ++scratch_repeats_;
    return false;
  }
  if (scratch_repeats_ == 0 || ++scratch_changes_ > max_surprises) {
    scratch_digest_.reset();
  }
  return scratch_digest_.has_value();
}

void SampleChecker::judge_call(const std::string& occasion) {
  const std::uint64_t digest = checker_.digest_of_results();
  const bool is_first = note_digest(digest);
  const bool has_new_scratch = scratch_has_changed();
  latest_has_passed_ =
      digest_suffices() && passed_.contains({setup_.turn, digest}) && !has_new_scratch;
  if (latest_has_passed_) {
    checker_.count_checked_call();
    return;
  }
  const bool must = checker_.on_any_rank(has_new_scratch) || must_check_in_full(is_first);
  if (must || can_afford(checker_.check_cost_s())) {
    const double start_s = system_clock().now_s();
    checker_.check_result(setup_, occasion);
    spent_s_ += must ? 0 : system_clock().now_s() - start_s;
    cache_is_disturbed_ = true;
    if (passed_.size() < max_remembered_digests) {
      passed_.emplace(setup_.turn, digest);
    }
  }
}

void SampleChecker::check_extra_call(const std::string& occasion) {
  const double start_s = system_clock().now_s();
  checker_.check_call(setup_, occasion);
  note_digest(checker_.last_checked_digest());
  extra_call_cost_s_ = system_clock().now_s() - start_s;
  spent_s_ += extra_call_cost_s_;
  cache_is_disturbed_ = true;
}

void SampleChecker::check_untimed_call(const std::string& occasion) {
  if (has_checks_ && needs_own_calls_ && can_afford(extra_call_cost_s_)) {
    check_extra_call(occasion);
    return;
  }
  checker_.set_up(setup_);
  checker_.call_and_wait();
  if (judges_samples()) {
    judge_call(occasion);
  }
}

void SampleChecker::check_sample() {
  if (judges_samples()) {
    judge_call("on a timed call, ");
    end_band_poison();
  } else if (has_checks_ && can_afford(extra_call_cost_s_)) {
    check_extra_call("on a repeated call, ");
  }
}

// Finds state that goes bad over many calls, such as a counter that is never reset.
void SampleChecker::check_last_call() {
  const std::string occasion = "on a repeated call, ";
  checker_.check_bands();
  checker_.check_inputs_unchanged();
  setup_ = {checker_.body().turns - 1, Poison::huge};
  // A check() may look at more than the digest covers, and a hook may change what is right.
  if (!judges_samples() || !digest_suffices() || checker_.checks().has_custom_check() ||
      !checker_.body().hooks.empty()) {
    checker_.check_call(setup_, occasion);
    return;
  }
  if (latest_has_passed_ && samples_ > 0) {
    return;
  }
  checker_.set_up(setup_);
  checker_.call_and_wait();
  checker_.check_bands();
  if (passed_.contains({setup_.turn, checker_.digest_of_results()})) {
    checker_.count_checked_call();
  } else {
    checker_.check_result(setup_, occasion);
  }
  checker_.check_inputs_unchanged();
}

std::optional<std::uint64_t> SampleChecker::steady_digest() const {
  constexpr std::int64_t enough_repeats = 3;
  if (repeats_in_a_row_ < enough_repeats) {
    return std::nullopt;
  }
  return latest_.at({0, Poison::nan});
}

}  // namespace gpubench
