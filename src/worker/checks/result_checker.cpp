#include "src/worker/checks/result_checker.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "src/worker/checks/diagnosis.hpp"
#include "src/worker/checks/elements.hpp"

namespace gpubench {

ResultChecker::ResultChecker(Device& device, const Buffers& buffers, const Checks& checks,
                             BodyCall body)
    : device_(device),
      buffers_(buffers),
      checks_(checks),
      body_(std::move(body)),
      digester_(device.place()),
      bands_(device.place(), buffers, digester_) {
  for (const BufferView& result : result_buffers(buffers, checks)) {
    results_.push_back({result.data, result.bytes()});
  }
  constexpr std::int64_t max_small_bytes = 64 << 10;
  for (const CaseBuffer* scratch : buffers.with_role(BufferRole::scratch)) {
    if (checks.has_custom_check() && scratch->bytes() <= max_small_bytes) {
      small_scratch_.push_back({scratch->data, scratch->bytes()});
    }
  }
}

void ResultChecker::prepare(std::int64_t number) const {
  body_.select_turn(number % body_.turns);
  buffers_.refill_in_place();
  std::ranges::for_each(body_.hooks, [](const auto& hook) { hook(); });
}

void ResultChecker::poison(const BufferView& buffer, Poison byte) const {
  set_bytes(device_.place(), buffer.data, static_cast<unsigned char>(byte), buffer.bytes());
}

void ResultChecker::set_up(const CallSetup& setup) const {
  const auto fill_extra_input = [&] {
    if (setup.extra != nullptr) {
      setup.extra->fill(setup.extra->buffer->data);
    }
  };
  body_.select_turn(setup.turn);
  for (const CaseBuffer* output : buffers_.with_role(BufferRole::output)) {
    poison(*output, setup.poison);
  }
  body_.returned.release(setup.poison, [&](ByteRange range) {
    set_bytes(device_.place(), range.data, static_cast<unsigned char>(setup.poison), range.bytes);
  });
  buffers_.refill_in_place();
  fill_extra_input();
  device_.wait();  // the hooks may write from the host, or on other streams
  if (!checks_.resets.empty() || !body_.hooks.empty()) {
    std::ranges::for_each(checks_.resets, [](const auto& reset) { reset(); });
    std::ranges::for_each(body_.hooks, [](const auto& hook) { hook(); });
    fill_extra_input();  // a hook may have filled that input itself
    device_.wait();
  }
}

void ResultChecker::call_and_wait() {
  const double start_s = system_clock().now_s();
  body_.call();
  queueing_us_ = (system_clock().now_s() - start_s) * 1e6;
  device_.wait();
}

std::uint64_t ResultChecker::digest_of(const BufferView& buffer) {
  return digester_({{buffer.data, buffer.bytes()}});
}

std::uint64_t ResultChecker::digest_of_results() {
  body_.returned.fetch();
  return digester_(results_);
}

std::optional<std::uint64_t> ResultChecker::digest_of_small_scratch() {
  return small_scratch_.empty() ? std::nullopt : std::optional(digester_(small_scratch_));
}

std::vector<std::uint64_t> ResultChecker::digests_of_inputs() {
  std::vector<std::uint64_t> digests;
  for (const CaseBuffer* input : buffers_.with_role(BufferRole::input)) {
    digests.push_back(digest_of(*input));
  }
  return digests;
}

void ResultChecker::check_bands() {
  if (const auto stray_write = bands_.stray_write()) {
    throw WrongResult(*stray_write);
  }
}

void ResultChecker::check_call(const CallSetup& setup, const std::string& occasion) {
  for (const auto& reference_call : checks_.reference_calls) {
    // With the other poison, so that what neither call writes does not match.
    set_up({setup.turn, other_than(setup.poison), setup.extra});
    reference_call();
    device_.wait();
    if (const auto stray_write = bands_.stray_write()) {
      throw WrongResult("in the variant given to expect_same_as(), " + *stray_write);
    }
  }
  set_up(setup);
  const std::vector<std::uint64_t> before = digests_of_inputs();
  call_and_wait();
  check_bands();
  last_inputs_ = digests_of_inputs();
  if (const auto changed = std::ranges::mismatch(before, last_inputs_).in1;
      changed != before.end()) {
    const CaseBuffer* input = buffers_.with_role(BufferRole::input).at(changed - before.begin());
    const bool is_extra = setup.extra != nullptr && setup.extra->buffer == input;
    throw WrongResult(describe_changed_input(*this, *input,
                                             is_extra ? setup.extra->fill : input->fill, *changed));
  }
  check_result(setup, occasion);
}

void ResultChecker::check_result(const CallSetup& setup, const std::string& occasion) {
  last_checked_digest_ = digest_of_results();  // first, as a check may rearrange the result
  const double start_s = system_clock().now_s();
  last_findings_.clear();
  for (const Check& check : checks_.all) {
    const Findings found = check.evaluate(all_elements);
    if (found.wrong > 0) {
      check_bands();
      throw WrongResult(occasion + describe_wrong_result(*this, setup, check, found));
    }
    if (found.checked > 0) {
      worst_error_ = std::max(worst_error_.value_or(0), found.worst_error);
    }
    last_findings_.push_back(found);
  }
  check_cost_s_ = std::min(check_cost_s_, system_clock().now_s() - start_s);
  ++checked_calls_;
}

bool ResultChecker::is_all_poison(const BufferView& buffer) const {
  return count_elements(device_.place(), buffer).poisoned == buffer.size;
}

// A right value may have the poison's bits, as -1 has. So the call is repeated on the other poison,
// and only the elements that lose those bits count as unwritten.
void ResultChecker::check_unsampled_rows_are_written() {
  for (std::size_t index = 0; index < checks_.all.size(); ++index) {
    const std::optional<BufferView>& values = checks_.all[index].values;
    if (!values || last_findings_[index].checked >= values->size) {
      continue;
    }
    const auto poisoned = [&] { return count_elements(device_.place(), *values).poisoned; };
    const std::int64_t suspects = poisoned();
    if (suspects == 0) {
      continue;
    }
    check_call({.poison = Poison::huge});
    const std::int64_t unwritten = suspects - poisoned();
    constexpr auto poison = static_cast<unsigned char>(Poison::huge);
    if (const auto first =
            unwritten > 0 ? first_filled_with(device_.place(), *values, poison) : std::nullopt) {
      throw WrongResult(fmt::format(
          "the call has not written {} elements of {}, outside the sampled rows; the first that "
          "holds poison is at index {}; see to the grid's size and the bounds",
          unwritten, buffers_.label_of(values->data), *first));
    }
    check_call({});
  }
}

void ResultChecker::study_first_result() {
  if (body_.ranks == nullptr && body_.is_repeatable) {
    check_unsampled_rows_are_written();
  }
  first_inputs_ = last_inputs_;
  if (!on_any_rank(!checks_.all.empty())) {
    return;
  }
  if (body_.ranks != nullptr && checks_.has_custom_check()) {
    return;  // it may wait for the other ranks, and leave them waiting if it throws
  }
  std::vector<BufferView> results = result_buffers(buffers_, checks_);
  if (checks_.all.empty()) {
    // In a reduction to one rank, the others never write their outputs.
    std::erase_if(results, [&](const BufferView& result) { return is_all_poison(result); });
  }
  add_coverage(coverage_, results, {device_.place(), buffers_, checks_, last_findings_, digester_});
  // Each turn may have an output of its own.
  const std::int64_t turns = std::min(body_.turns, std::ssize(results));
  if (coverage_.gaps.empty() || turns < 2 || body_.ranks != nullptr || !body_.is_repeatable) {
    return;
  }
  for (std::int64_t turn = 1; turn < turns && !coverage_.gaps.empty(); ++turn) {
    check_call({.turn = turn});
    std::vector<BufferView> written = results;
    std::erase_if(written, [&](const BufferView& result) {
      return !coverage_.gaps.contains(result.data) || is_all_poison(result);
    });
    add_coverage(coverage_, written,
                 {device_.place(), buffers_, checks_, last_findings_, digester_});
  }
  check_call({});
}

void ResultChecker::check_inputs_unchanged() {
  const std::vector<const CaseBuffer*> inputs = buffers_.with_role(BufferRole::input);
  const std::vector<std::uint64_t> now = digests_of_inputs();
  std::vector<std::size_t> changed;
  for (std::size_t index = 0; index < first_inputs_.size(); ++index) {
    if (now[index] != first_inputs_[index]) {
      changed.push_back(index);
    }
  }
  // A hook may change an input, and may do so only now and then.
  constexpr std::int64_t longest_period = 128;
  const std::int64_t tries =
      body_.hooks.empty() && checks_.resets.empty() ? 0 : std::max(body_.turns, longest_period) + 1;
  for (std::int64_t number = 0; on_any_rank(!changed.empty() && number < tries); ++number) {
    set_up({.turn = number % body_.turns});
    std::erase_if(changed,
                  [&](std::size_t index) { return digest_of(*inputs[index]) != now[index]; });
  }
  if (!changed.empty()) {
    const CaseBuffer& input = *inputs[changed.front()];
    throw WrongResult(
        describe_changed_input(*this, input, input.fill, first_inputs_[changed.front()]));
  }
}

}  // namespace gpubench
