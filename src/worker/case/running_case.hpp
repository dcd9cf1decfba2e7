// The Case that a benchmark's body is given.
#pragma once

#include <set>
#include <string>

#include <gpubench/case.hpp>

#include "src/worker/case/timed_call.hpp"
#include "src/worker/catalog/registry.hpp"

namespace gpubench {

// Thrown by skip(), for one. Not a std::exception, so that a body cannot swallow it.
struct CaseEnded {
  Status status;
  std::string reason_code;
  std::string reason;
};

class RunningCase : public Case {
 public:
  RunningCase(WorkerContext& context, const Definition& benchmark, const CaseSpec& spec,
              ProgressListener listener);

  // Called once the body has returned. Throws if it never measured.
  CaseResult result();

  const Value& value(std::string_view axis) const override;
  Place place() const override { return context_.device->place(); }
  Placement placement() const override { return context_.placement; }
  RandomBits random_bits() override;
  void reserve(std::int64_t bytes) override { buffers_.require_room(bytes); }
  void allow_caching(const void* input) override { buffers_.allow_caching(input); }
  void check(std::string subject, std::function<Findings()> evaluate) override;
  void before_each(std::function<void()> hook) override { hooks_.push_back(std::move(hook)); }
  void before_check(std::function<void()> hook) override {
    checks_.resets.push_back(std::move(hook));
  }
  void sampling(Sampling settings) override { sampling_ = settings; }
  std::optional<CallTime> call_time() const override;
  void rotate_through(std::int64_t turns) override;
  std::int64_t turn() const override { return turn_; }
  void work(Work work) override;
  void counter(std::string name, double value, std::string unit, Better better) override;
  void note(std::string text) override { declared_.notes.push_back(std::move(text)); }
  void warn(std::string text) override { declared_.warnings.push_back(std::move(text)); }
  void peer_line(std::string text) override { declared_.peer_line = std::move(text); }
  void goal(bool is_met) override { declared_.goal_met = is_met; }
  [[noreturn]] void skip(std::string reason) override;
  void progress(std::string phase) override { listener_({Phase::other, std::move(phase)}); }
  void measure_fastest(const std::vector<Candidate>& candidates) override;
  void measure_blocking(std::function<void()> call) override;
  void measure_itself(const SelfTimed& work) override;

  // For a body in another language, which has no templates and owns most of its memory.
  WorkerContext& context() { return context_; }
  const ProgressListener& listener() const { return listener_; }
  Buffers& buffers() { return buffers_; }
  Checks& checks() { return checks_; }
  void add_check(Check check);
  void returns_result(ReturnedResult returned) { returned_ = std::move(returned); }
  // Events cannot see work on a stream that the harness may not use; the kernel timer can.
  void uses_own_stream() { uses_own_stream_ = true; }
  // Unchecked and untimed, but prepared as any other call.
  void make_early_call(std::function<void()> call, bool on_other_inputs);
  const CaseResult& measured() const { return measured_; }

 protected:
  void* add_buffer(BufferView layout, Memory memory, Filler fill) override;
  void add_expectation(std::string subject, BufferView values,
                       std::function<Findings(std::int64_t)> evaluate) override {
    add_check({std::move(subject), std::move(evaluate), std::move(values)});
  }
  void add_extra_input(std::string description, const void* data, Filler fill) override {
    checks_.add_extra_input(std::move(description), buffers_.holding(data), std::move(fill));
  }
  void add_reference_call(const void* result, std::function<void()> call_and_keep) override {
    checks_.add_reference_call(buffers_.holding(result), std::move(call_and_keep));
  }
  void* remembered(const std::string& key, const std::function<Allocation()>& make) override;

  // Checks and measures one candidate. Tests replace it, to plant errors in the call.
  virtual void measure_candidate(TimedCall& call, CaseResult& result);

 private:
  void refuse_second_measurement() const;
  bool call_added_variant();
  BodyCall body_call(std::function<void()> call);
  BodyCall body_call(const Candidate& candidate);
  bool is_cold() const { return text(cache_axis) == "cold"; }
  void add_findings(const ResultChecker& checker);
  void measure_each(const std::vector<Candidate>& candidates, bool are_blocking);
  void profile(const Candidate& candidate);
  void with_timed_call(const Candidate& candidate, bool is_blocking,
                       const std::function<void(TimedCall&)>& use);

  WorkerContext& context_;
  const Definition& benchmark_;
  const CaseSpec& spec_;
  Sampling sampling_;
  ProgressListener listener_;

  Buffers buffers_;
  std::int64_t generators_ = 0;
  Checks checks_;
  std::vector<std::function<void()>> hooks_;
  ReturnedResult returned_;
  bool uses_own_stream_ = false;
  std::int64_t turns_ = 1;
  std::int64_t turn_ = 0;
  bool has_called_variant_ = false;
  bool has_measured_ = false;
  std::int64_t checked_calls_ = 0;
  std::optional<double> worst_error_;
  std::set<std::string> unchecked_outputs_;  // a warning for each
  Work work_;
  CaseResult declared_;  // what the body has reported
  CaseResult measured_;  // what the collectors found, for the fastest candidate
};

}  // namespace gpubench
