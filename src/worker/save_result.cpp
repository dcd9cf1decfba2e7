#include <gpubench/command.hpp>

#include "src/io/results_json.hpp"
#include "src/model/case_id.hpp"
#include "src/model/provenance.hpp"
#include "src/support/output_file.hpp"
#include "src/worker/case/run_case.hpp"
#include "src/worker/catalog/plan.hpp"
#include "src/worker/device/inventory.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench {
namespace {

PlannedCase case_of(const std::string& name, const Point& given) {
  const Definition& benchmark =
      *named_benchmarks(registered_benchmarks(), {.benchmarks = {name}}).front();
  Point params;
  for (const Axis& axis : benchmark.axes) {
    if (!axis.domain.exists_if || axis.domain.exists_if(params)) {
      const Value* value = given.find(axis.name);
      params.set(axis.name, value == nullptr ? axis.defaults.front() : *value);
    }
  }
  return {&benchmark, params, spell_id(benchmark.suite, benchmark.name, params)};
}

}  // namespace

void save_result(const std::string& path, const Arguments& arguments, const std::string& benchmark,
                 const Point& params, const Benchmark::Body& report) {
  const PlannedCase planned = case_of(benchmark, params);
  Definition reporting = *planned.benchmark;
  reporting.body = report;
  Results results{.complete = true,
                  .context = {.commit = built_commit(),
                              .build = build_digest(),
                              .versions = known_versions(),
                              .devices = choose_devices("host").devices}};
  add_provenance(results.context, arguments.command_line, {});
  WorkerContext context(results.context.devices, {});
  CaseSpec spec = spec_of(planned);
  spec.backend = context.record().backend;
  results.cases.push_back(run_case(context, reporting, spec, [](const Progress&) {}));
  OutputFile(path).write(results_json(results));
}

}  // namespace gpubench
