// Prepares one call of a body, and judges what it has left in memory.
#pragma once

#include <cmath>

#include <gpubench/ranks.hpp>

#include "src/worker/checks/coverage.hpp"
#include "src/worker/checks/guard_bands.hpp"
#include "src/worker/device/device.hpp"
#include "src/worker/ranks/collectives.hpp"

namespace gpubench {

// For a call that allocates its result anew each time. An output buffer stands in for that result.
struct ReturnedResult {
  using Poisoner = std::function<void(ByteRange)>;

  // Copies the last call's result into that buffer, unless it has done so already.
  std::function<void()> fetch = [] {};
  // Frees that result, and has the memory poisoned that the next one is likely to get.
  std::function<void(Poison, const Poisoner&)> release = [](Poison, const Poisoner&) {};
};

// A body's call, and what the body does before it.
struct BodyCall {
  std::function<void()> call;
  std::function<void(std::int64_t)> select_turn = [](std::int64_t) {};
  std::int64_t turns = 1;                      // from rotate_through()
  std::vector<std::function<void()>> hooks{};  // from before_each()
  const Ranks* ranks = nullptr;                // if it runs in MPI processes
  bool is_repeatable = true;                   // the work of measure_itself() runs once
  ReturnedResult returned{};
};

struct CallSetup {
  std::int64_t turn = 0;
  Poison poison = Poison::nan;
  const ExtraInput* extra = nullptr;
};

// Whatever finds a fault throws WrongResult. `occasion` begins its message.
class ResultChecker {
 public:
  ResultChecker(Device& device, const Buffers& buffers, const Checks& checks, BodyCall body);

  Device& device() const { return device_; }
  const Buffers& buffers() const { return buffers_; }
  const Checks& checks() const { return checks_; }
  const BodyCall& body() const { return body_; }
  GuardBands& bands() { return bands_; }

  // All ranks must make the same calls and run the same hooks, though only some of them may have
  // buffers or checks. So they decide together.
  bool on_any_rank(bool own) const { return gpubench::on_any_rank(body_.ranks, own); }

  // What every call needs: its turn, the in-place buffers refilled, and the body's hooks.
  void prepare(std::int64_t number) const;
  // The same, after poisoning the outputs and resetting the body's state. Waits for it all.
  void set_up(const CallSetup& setup) const;
  void poison(const BufferView& buffer, Poison byte) const;  // queued on the stream
  void call_and_wait();
  double queueing_us() const { return queueing_us_; }  // the host's time for the last such call

  // Sets up a call, makes it, and judges its result, its guard bands and its inputs.
  void check_call(const CallSetup& setup, const std::string& occasion = "");
  // Judges the result alone, of a call that has been made.
  void check_result(const CallSetup& setup, const std::string& occasion);
  void check_bands();

  // After the first call on the real inputs has passed: tests the checks, and notes the inputs.
  void study_first_result();
  // Fails if any call since then has changed an input.
  void check_inputs_unchanged();

  std::uint64_t digest_of(const BufferView& buffer);
  std::uint64_t digest_of_results();
  // Of the scratch in which a check() may find a count or a flag; nothing if there is none.
  std::optional<std::uint64_t> digest_of_small_scratch();

  // The result that some other values of the inputs gave, which a cache would give again.
  void note_result_of_other_inputs() { other_inputs_digest_ = digest_of_results(); }
  std::optional<std::uint64_t> result_of_other_inputs() const { return other_inputs_digest_; }

  void count_checked_call() { ++checked_calls_; }
  std::int64_t checked_calls() const { return worst_error_ ? checked_calls_ : 0; }
  std::optional<double> worst_error() const { return worst_error_; }
  const Coverage& coverage() const { return coverage_; }
  std::uint64_t last_checked_digest() const { return last_checked_digest_; }
  double check_cost_s() const { return check_cost_s_; }  // the least so far

 private:
  std::vector<std::uint64_t> digests_of_inputs();
  bool is_all_poison(const BufferView& buffer) const;
  void check_unsampled_rows_are_written();

  Device& device_;
  const Buffers& buffers_;
  const Checks& checks_;
  BodyCall body_;
  Digester digester_;
  GuardBands bands_;
  std::vector<ByteRange> results_;
  std::vector<ByteRange> small_scratch_;

  std::vector<Findings> last_findings_;
  std::vector<std::uint64_t> last_inputs_;   // their digests, after the last check_call()
  std::vector<std::uint64_t> first_inputs_;  // and after the first on the real inputs
  std::optional<std::uint64_t> other_inputs_digest_;
  std::uint64_t last_checked_digest_ = 0;
  Coverage coverage_;
  std::int64_t checked_calls_ = 0;
  std::optional<double> worst_error_;
  double queueing_us_ = 0;
  double check_cost_s_ = HUGE_VAL;
};

}  // namespace gpubench
