// Runs single cases in the caller's process, on a device that stays open between them.
#include <gpubench/detail/statistics.hpp>

#include "python/native/bindings.hpp"
#include "src/io/results_json.hpp"
#include "src/model/case_id.hpp"
#include "src/worker/case/run_case.hpp"
#include "src/worker/device/inventory.hpp"

namespace gpubench::python {
namespace {

class Session {
 public:
  Session(const std::string& device, const std::string& timer)
      : context_({choose_devices(device).devices.front()},
                 {.timer = enum_named<TimerChoice>("timer", timer)}) {
    context_.calibrate();
  }

  const std::string& device_name() { return context_.record().name; }

  // Returns the result as JSON. A body may run another case, as an autotuner does.
  std::string run(const std::string& name, nb::handle body, bool is_cold, const std::string& power,
                  bool explains) {
    constexpr std::size_t max_samples_kept = 10'000;
    const Point params{{std::string(cache_axis), is_cold ? "cold" : "hot"}};
    const Definition benchmark{.suite = "python",
                               .name = name,
                               .body = [&](Case& running) { run_python_body(running, body); },
                               .axes = {{std::string(cache_axis), {"cold", "hot"}}},
                               .runs_on_host = true};
    const CaseSpec spec{.id = spell_id(benchmark.suite, name, params),
                        .suite = benchmark.suite,
                        .benchmark = name,
                        .params = params,
                        .backend = context_.record().backend};
    context_.device->wait();
    const PowerPolicy outer_power =
        std::exchange(context_.settings.power, enum_named<PowerPolicy>("power", power));
    const bool outer_varies_inputs = std::exchange(context_.varies_inputs, true);
    const std::optional<bool> outer_explains =
        std::exchange(context_.settings.explain, explains ? std::optional(true) : std::nullopt);
    CaseResult result = run_case(context_, benchmark, spec, [](const Progress&) {});
    context_.settings.power = outer_power;
    context_.settings.explain = outer_explains;
    context_.varies_inputs = outer_varies_inputs;
    context_.device->end_case();
    result.samples_us = thinned(result.samples_us, max_samples_kept);
    return case_json(result);
  }

 private:
  WorkerContext context_;
};

}  // namespace

void bind_session(nb::module_& module) {
  nb::class_<Session>(module, "Session")
      .def(nb::init<const std::string&, const std::string&>())
      .def_prop_ro("device_name", &Session::device_name)
      .def("run", &Session::run);
}

}  // namespace gpubench::python
