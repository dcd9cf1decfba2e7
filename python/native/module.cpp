#include <gpubench/detail/units.hpp>
#include <gpubench/error.hpp>

#include "python/native/bindings.hpp"
#include "src/io/result_files.hpp"
#include "src/io/results_json.hpp"
#include "src/model/kernel_text.hpp"
#include "src/worker/device/device.hpp"
#include "src/worker/device/versions.hpp"

namespace gpubench::python {
namespace {

// The source and the JSON of each case.
std::vector<std::pair<std::string, std::string>> read_cases(const nb::bytes& path) {
  std::vector<std::pair<std::string, std::string>> cases;
  for (Results& results : read_result_files(path.c_str())) {
    for (CaseResult& result : results.cases) {
      result.samples_us.clear();
      cases.emplace_back(results.source, case_json(result));
    }
  }
  return cases;
}

void make_sampling(Sampling* self, std::optional<std::int64_t> warmup,
                   std::optional<std::int64_t> iters, const std::optional<std::string>& stop,
                   std::optional<double> noise_percent, std::optional<double> max_time_s) {
  if (warmup.value_or(0) < 0 || iters.value_or(1) < 1 || !(noise_percent.value_or(1) > 0) ||
      !(max_time_s.value_or(1) > 0)) {
    throw std::invalid_argument(
        "iters, noise_percent and max_time_s must be positive, and warmup must not be negative");
  }
  new (self) Sampling{warmup, iters,
                      stop ? std::optional(enum_named<StopRule>("stop", *stop)) : std::nullopt,
                      noise_percent, max_time_s};
}

void bind_module(nb::module_& module) {
  nb::set_leak_warnings(false);  // the catalog keeps the script's functions
  const nb::exception<UsageError> usage_error(module, "UsageError", PyExc_ValueError);
  const nb::exception<TimerUnavailable> no_timer(module, "TimerUnavailable", PyExc_RuntimeError);
  module.attr("version") = known_versions().at("gpubench");
  nb::class_<Sampling>(module, "Sampling")
      .def("__init__", make_sampling, nb::arg().none(), nb::arg().none(), nb::arg().none(),
           nb::arg().none(), nb::arg().none());
  module.def("record_version", [](const std::string& name, const std::string& version) {
    known_versions()[name] = version;
  });
  module.def("time_text", time_text);
  module.def("short_kernel_name", short_kernel_name);
  module.def("read_cases", read_cases);
  bind_case(module);
  bind_catalog(module);
  bind_session(module);
}

}  // namespace
}  // namespace gpubench::python

NB_MODULE(_native, module) {
  gpubench::python::bind_module(module);
}
