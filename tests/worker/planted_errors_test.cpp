// Every built-in case at a small size: its checks must pass its kernel, and catch a spoiled element
// anywhere in any of its outputs.
#include <gtest/gtest.h>

#include <algorithm>

#include "src/worker/case/running_case.hpp"
#include "src/worker/catalog/plan.hpp"
#include "src/worker/device/inventory.hpp"

namespace gpubench {
namespace {

class PlantingCase final : public RunningCase {
 public:
  PlantingCase(WorkerContext& context, const Definition& benchmark, const CaseSpec& spec)
      : RunningCase(context, benchmark, spec, [](const Progress&) {}), params_(spec.params) {}

  int planted = 0;

 private:
  // A small error: 4 units in the last place of a 16-bit case's results, else 1 part in 8,000.
  void spoil(const BufferView& output, std::int64_t index) {
    const Value* type = params_.find(params_.find("dtype") == nullptr ? "weights" : "dtype");
    const bool is_16_bit = type != nullptr && type->text().ends_with("16");
    const std::size_t offset =
        is_16_bit ? output.element_bytes - 2 : (output.element_bytes - 1) / 2;
    auto* byte = static_cast<unsigned char*>(output.data) + index * output.element_bytes + offset;
    unsigned char held = 0;
    copy_and_wait(place(), &held, byte, 1);
    held ^= 4U;
    copy_and_wait(place(), byte, &held, 1);
  }

  void expect_caught(const ResultChecker& honest, const std::function<void()>& wrong_call) {
    BodyCall body = honest.body();
    body.call = wrong_call;
    body.is_repeatable = false;  // spares the search for the cause
    ResultChecker checker(honest.device(), honest.buffers(), honest.checks(), body);
    EXPECT_THROW(checker.check_call({}), WrongResult);
    ++planted;
  }

  void measure_candidate(TimedCall& call, CaseResult& result) override {
    RunningCase::measure_candidate(call, result);
    EXPECT_GT(call.checker.checked_calls(), 0);
    EXPECT_EQ(call.checker.coverage().gaps, Coverage{}.gaps);
    for (const CaseBuffer* output : call.checker.buffers().with_role(BufferRole::output)) {
      expect_caught(call.checker, [] {});
      for (const std::int64_t index : {std::int64_t{0}, output->size / 2, output->size - 1}) {
        expect_caught(call.checker, [&] {
          call.checker.call_and_wait();
          spoil(*output, index);
        });
      }
    }
  }

  Point params_;
};

// Odd sizes, so that edges are reached.
std::vector<PlannedCase> small_cases(const Machine& machine) {
  const Point sizes{{"bytes", 40'003}, {"n", 97},    {"batch", 3},
                    {"V", 1001},       {"rows", 99}, {"dim", 8}};
  std::vector<PlannedCase> cases;
  for (const Definition* benchmark : registered_benchmarks()) {
    // These declare no output; their checks have tests of their own.
    if (benchmark->suite == "plan" || benchmark->suite == "storage" ||
        benchmark->suite == "jacobi" || benchmark->name == "spin") {
      continue;
    }
    Selection selection{.benchmarks = {benchmark->full_name()}};
    for (const Axis& axis : benchmark->axes) {
      if (const Value* size = sizes.find(axis.name);
          size != nullptr && axis.kind() != Value::Kind::text) {
        // fp8 takes multiples of 16 alone.
        selection.sets.push_back(axis.name + "=" +
                                 (benchmark->name == "gemm" ? "112" : size->spelled()));
      } else if (axis.name == "dtype") {
        for (const Value& type : axis.domain.choices) {
          selection.sets.push_back("dtype=" + type.text());
        }
      }
    }
    std::ranges::copy_if(make_plan({benchmark}, selection, machine).cases,
                         std::back_inserter(cases), [&](const PlannedCase& planned) {
                           return !benchmark->unmet_need(planned.params, machine);
                         });
  }
  return cases;
}

void plant_errors_on(const std::string& request) {
  WorkerContext context(choose_devices(request).devices, {.mode = Mode::check_only});
  for (const PlannedCase& planned : small_cases(context.machine)) {
    SCOPED_TRACE(planned.id);
    const CaseSpec spec = spec_of(planned);
    PlantingCase planting(context, *planned.benchmark, spec);
    EXPECT_NO_THROW(planned.benchmark->body(planting));
    EXPECT_GE(planting.planted, 4);
  }
}

TEST(PlantedErrors, AreCaughtOnTheHost) {
  plant_errors_on("host");
}

TEST(PlantedErrors, AreCaughtOnTheGpu) {
  if (const GpuInventory inventory = find_gpus(); inventory.gpus.empty()) {
    GTEST_SKIP() << inventory.problem;
  }
  plant_errors_on("gpu");
}

}  // namespace
}  // namespace gpubench
