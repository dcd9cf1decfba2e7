#include "src/worker/case/running_case.hpp"

#include <boost/core/demangle.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>

#include "src/worker/case/counters.hpp"
#include "src/worker/case/measure.hpp"
#include "src/worker/case/rates.hpp"
#include "src/worker/checks/probes.hpp"
#include "src/worker/explain/bottleneck.hpp"

namespace gpubench {
namespace {

std::string names_of_types(const std::vector<std::type_index>& types) {
  std::vector<std::string> names;
  std::ranges::transform(types, std::back_inserter(names),
                         [](std::type_index type) { return boost::core::demangle(type.name()); });
  return fmt::format("({})", fmt::join(names, ", "));
}

}  // namespace

RunningCase::RunningCase(WorkerContext& context, const Definition& benchmark, const CaseSpec& spec,
                         ProgressListener listener)
    : context_(context),
      benchmark_(benchmark),
      spec_(spec),
      sampling_(benchmark.sampling),
      listener_(std::move(listener)),
      buffers_(context.device->place()),
      measured_{spec} {}

const Value& RunningCase::value(std::string_view axis) const {
  if (const Axis* declared = benchmark_.find_axis(axis);
      declared == nullptr || declared->name != axis) {
    throw std::invalid_argument(
        fmt::format("{} has no axis '{}'; {}", benchmark_.full_name(), axis,
                    suggestion(std::string(axis), benchmark_.axis_names())));
  }
  return spec_.params[axis];
}

RandomBits RunningCase::random_bits() {
  // Mixed twice, or neighbouring seeds would give shifted copies of one sequence.
  const RandomBits keys{RandomBits{0}(context_.settings.seed)};
  return {keys(generators_++)};
}

void RunningCase::check(std::string subject, std::function<Findings()> evaluate) {
  add_check(
      {std::move(subject), [whole = std::move(evaluate)](std::int64_t) { return whole(); }, {}});
}

void RunningCase::add_check(Check check) {
  if (has_measured_) {
    throw std::logic_error("a check is declared after measure(), where it would never run");
  }
  checks_.all.push_back(std::move(check));
}

void RunningCase::rotate_through(std::int64_t turns) {
  if (turns < 1) {
    throw std::invalid_argument("rotate_through() needs at least one turn");
  }
  turns_ = turns;
}

void RunningCase::work(Work work) {
  static constexpr std::array<std::string_view, 6> known{"fp8", "f16", "bf16",
                                                         "f32", "f64", "other"};
  const auto* const type = std::ranges::find(known, work.flop_type);
  if (type == known.end()) {
    throw std::invalid_argument(
        fmt::format("flop_type is '{}'; use one of {}", work.flop_type, fmt::join(known, ", ")));
  }
  work.flop_type = *type;  // the author's view may point into a string that dies with the body
  work_ = work;
}

void RunningCase::counter(std::string name, double value, std::string unit, Better better) {
  set_counter(declared_, name, value, std::move(unit), better);
}

std::optional<CallTime> RunningCase::call_time() const {
  if (!measured_.time_us) {
    return std::nullopt;
  }
  const Times& times = *measured_.time_us;
  return CallTime{times.median, times.mean.value(), times.min.value()};
}

void RunningCase::skip(std::string reason) {
  throw CaseEnded{Status::skipped, "skipped_by_benchmark", std::move(reason)};
}

void RunningCase::measure_fastest(const std::vector<Candidate>& candidates) {
  measure_each(candidates, false);
}

void RunningCase::measure_blocking(std::function<void()> call) {
  measure_each({{"", [&](Stream) { call(); }}}, true);
}

void RunningCase::refuse_second_measurement() const {
  if (has_measured_) {
    throw std::logic_error("the body measures twice; give each call an axis value of its own");
  }
}

// If the case's variant was added by GPUBENCH_VARIANT, calls it in place of the body's own call and
// returns true.
bool RunningCase::call_added_variant() {
  if (benchmark_.added_variants.empty() || std::exchange(has_called_variant_, true)) {
    return false;
  }
  // A copy, as the variant may make buffers.
  const std::vector<std::any> given = offered_operands();
  std::vector<std::type_index> types;
  std::ranges::transform(given, std::back_inserter(types), &std::any::type);
  std::vector<std::string> taken;
  for (const AddedVariant& variant : benchmark_.added_variants) {
    const auto& [wanted, call] = variant.overload;
    if (variant.name == text(variant_axis)) {
      taken.push_back(names_of_types(wanted));
      if (std::ranges::mismatch(wanted, types).in1 == wanted.end()) {
        call(*this, given);
        return true;
      }
    }
  }
  if (!taken.empty()) {
    skip(fmt::format("{} gives {} here, and the variant '{}' takes {}", benchmark_.full_name(),
                     names_of_types(types), text(variant_axis), fmt::join(taken, " or ")));
  }
  return false;
}

BodyCall RunningCase::body_call(std::function<void()> call) {
  return {.call = std::move(call),
          .select_turn = [this](std::int64_t turn) { turn_ = turn; },
          .turns = turns_,
          .hooks = hooks_,
          .ranks = spec_.processes ? context_.placement.ranks : nullptr,
          .returned = returned_};
}

void RunningCase::make_early_call(std::function<void()> call, bool on_other_inputs) {
  refuse_second_measurement();
  ResultChecker checker(*context_.device, buffers_, checks_, body_call(std::move(call)));
  if (on_other_inputs) {
    call_on_other_inputs(checker, listener_);
  } else {
    checker.set_up({});
    checker.call_and_wait();
    checker.check_bands();
  }
}

void RunningCase::add_findings(const ResultChecker& checker) {
  const Ranks* ranks = checker.body().ranks;
  checked_calls_ += max_over_ranks(ranks, checker.checked_calls());
  worst_error_ = std::max(worst_error_, max_over_ranks(ranks, checker.worst_error()));
  unchecked_outputs_.merge(reasons_of_all_ranks(checker.coverage(), ranks));
  has_measured_ = true;
}

void RunningCase::measure_itself(const SelfTimed& work) {
  refuse_second_measurement();
  if (call_added_variant()) {
    return;
  }
  const Settings& settings = context_.settings;
  const bool takes_times = settings.mode == Mode::measure;
  std::vector<double> samples_us;
  BodyCall body = body_call([&] { samples_us = work(takes_times ? settings.sampling.iters : 1); });
  body.hooks.clear();
  body.is_repeatable = false;
  ResultChecker checker(*context_.device, buffers_, checks_, std::move(body));
  call_once(checker, settings);
  if (takes_times) {
    add_own_samples(std::move(samples_us), measured_);
    if (settings.explain) {
      measured_.warnings.push_back(
          no_counters_warning("they take several calls, and this benchmark times itself in one"));
    }
  }
  add_findings(checker);
}

void RunningCase::measure_each(const std::vector<Candidate>& candidates, bool are_blocking) {
  refuse_second_measurement();
  if (call_added_variant()) {
    return;
  }
  if (context_.settings.mode == Mode::profile) {
    std::ranges::for_each(candidates, [&](const Candidate& candidate) { profile(candidate); });
    return;
  }
  const Candidate* fastest = nullptr;
  for (const Candidate& candidate : candidates) {
    with_timed_call(candidate, are_blocking, [&](TimedCall& call) {
      call.is_only_candidate = candidates.size() == 1;
      CaseResult result{spec_};
      measure_candidate(call, result);
      if (result.method) {
        result.method->candidate = candidate.name;
      }
      if (!measured_.time_us || result.time_us->median < measured_.time_us->median) {
        measured_ = std::move(result);
        fastest = &candidate;
      }
      add_findings(call.checker);
    });
  }
  if (candidates.size() > 1 && measured_.time_us && context_.settings.explain) {
    with_timed_call(*fastest, are_blocking,
                    [&](TimedCall& call) { explain_fastest(call, measured_); });
  }
}

BodyCall RunningCase::body_call(const Candidate& candidate) {
  return body_call([&candidate, stream = place().stream] { candidate.call(stream); });
}

void RunningCase::profile(const Candidate& candidate) {
  Device& device = *context_.device;
  ResultChecker checker(device, buffers_, checks_,
                        profiled(device, body_call(candidate), spec_.id, is_cold()));
  call_once(checker, context_.settings);
  add_findings(checker);
}

void RunningCase::with_timed_call(const Candidate& candidate, bool is_blocking,
                                  const std::function<void(TimedCall&)>& use) {
  const BodyCall body = body_call(candidate);
  ResultChecker checker(*context_.device, buffers_, checks_, body);
  SampleChecker samples(checker, context_.settings.check);
  TimedCall call{.context = context_,
                 .checker = checker,
                 .sample_checker = samples,
                 .listener = listener_,
                 .name = spec_.id,
                 .work = {.prepare = [&](std::int64_t number) { checker.prepare(number); },
                          .call = body.call,
                          .cold = is_cold(),
                          .select_turn = body.select_turn,
                          .turns = turns_},
                 .is_blocking = is_blocking,
                 .uses_own_stream = uses_own_stream_,
                 .sampling = sampling_,
                 .declared_work = work_};
  use(call);
}

void RunningCase::measure_candidate(TimedCall& call, CaseResult& result) {
  measure_call(call, result);
}

void* RunningCase::add_buffer(BufferView layout, Memory memory, Filler fill) {
  return buffers_.add(std::move(layout), memory, std::move(fill)).data;
}

CaseResult RunningCase::result() {
  if (!has_measured_) {
    throw std::logic_error(fmt::format(
        "the body of {} returned without calling measure() or skip()", benchmark_.full_name()));
  }
  CaseResult result = measured_;
  result.checked = worst_error_ && unchecked_outputs_.empty();
  result.checked_calls = checked_calls_;
  result.max_relative_error = worst_error_;
  explain_kernels(work_, result);  // only now, as work() may follow measure()
  for (const auto& [name, counter] : declared_.counters) {
    result.counters[name] = counter;
  }
  result.notes = declared_.notes;
  result.peer_line = declared_.peer_line;
  result.goal_met = declared_.goal_met;
  std::ranges::copy(declared_.warnings, std::back_inserter(result.warnings));
  std::ranges::copy(unchecked_outputs_, std::back_inserter(result.warnings));
  if (!result.checked && unchecked_outputs_.empty() && context_.settings.check) {
    result.warnings.emplace_back("the benchmark declares no check; add expect() or check()");
  }
  add_work(work_, result);
  if (result.time_us) {
    add_rates(context_, work_, !benchmark_.uses_no_gpu, result);
  }
  return result;
}

void* RunningCase::remembered(const std::string& key, const std::function<Allocation()>& make) {
  auto memo = context_.memos.find(key);
  if (memo == context_.memos.end()) {
    memo = context_.memos.emplace(key, make()).first;
  }
  return memo->second.get();
}

}  // namespace gpubench
