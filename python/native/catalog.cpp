// A script's benchmarks in the catalog, and the program that serves them.
#include <algorithm>

#include <gpubench/error.hpp>

#include "python/native/bindings.hpp"
#include "src/cli/program.hpp"
#include "src/worker/catalog/script.hpp"

namespace gpubench::python {
namespace {

using PythonValue = std::variant<std::int64_t, double, std::string>;

Value value_of(const PythonValue& value) {
  return std::visit([](const auto& held) { return Value(held); }, value);
}

Values values_of(const std::vector<PythonValue>& given) {
  Values values;
  std::ranges::transform(given, std::back_inserter(values), value_of);
  return values;
}

// The catalog outlives the interpreter, so what it holds is never released.
nb::handle kept(nb::callable function) {
  return function.release();
}

// The package raises only exceptions whose text is meant for the user.
template <class Result, class... Arguments>
Result call_script(nb::handle function, Arguments... arguments) {
  try {
    return nb::cast<Result>(function(arguments...));
  } catch (const nb::python_error& error) {
    throw UsageError(nb::str(error.value()).c_str());
  }
}

void add_axis(Benchmark& benchmark, std::string name, const std::vector<PythonValue>& defaults,
              const std::vector<PythonValue>& choices, std::optional<std::int64_t> host_limit,
              const std::optional<PythonValue>& implied) {
  benchmark.axis(std::move(name), values_of(defaults),
                 {.choices = values_of(choices),
                  .host_limit = host_limit,
                  .implied = implied ? std::optional(value_of(*implied)) : std::nullopt});
}

void add_sweep(Benchmark& benchmark, std::string name,
               const std::vector<std::map<std::string, PythonValue>>& points) {
  Sweep sweep;
  for (const auto& values : points) {
    Point& point = sweep.points.emplace_back();
    for (const auto& [axis, value] : values) {
      point.set(axis, value_of(value));
    }
  }
  benchmark.sweep(std::move(name), std::move(sweep));
}

int run_script(const std::string& path, nb::callable load, std::vector<nb::bytes> command_line) {
  host_script(path, [held = kept(std::move(load))] { return call_script<std::string>(held); });
  std::vector<char*> words;
  std::ranges::transform(command_line, std::back_inserter(words),
                         [](const nb::bytes& word) { return const_cast<char*>(word.c_str()); });
  return run_program(static_cast<int>(words.size()), words.data());
}

}  // namespace

nb::dict dict_of(const Point& point) {
  nb::dict values;
  for (const auto& [axis, value] : point) {
    if (value.kind() == Value::Kind::text) {
      values[axis.c_str()] = value.text();
    } else {
      values[axis.c_str()] =
          value.kind() == Value::Kind::real ? nb::cast(value.real()) : nb::cast(value.integer());
    }
  }
  return values;
}

void bind_catalog(nb::module_& module) {
  nb::class_<Benchmark>(module, "Benchmark")
      .def("__init__",
           [](Benchmark* self, std::string suite, std::string name, nb::callable body) {
             new (self) Benchmark(
                 std::move(suite), std::move(name),
                 [held = kept(std::move(body))](Case& running) { run_python_body(running, held); });
           })
      .def("describe", [](Benchmark& self, std::string text) { self.describe(std::move(text)); })
      .def("axis", add_axis, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg().none())
      .def("sweep", add_sweep)
      .def("default_run",
           [](Benchmark& self, std::vector<std::string> names) {
             self.default_run(std::move(names));
           })
      .def("only_if",
           [](Benchmark& self, nb::callable rule) {
             self.only_if([held = kept(std::move(rule))](const Point& point) {
               return call_script<bool>(held, dict_of(point));
             });
           })
      .def("compare",
           [](Benchmark& self, std::string axis, const PythonValue& reference) {
             self.compare(std::move(axis), value_of(reference));
           })
      .def("also_on_host", [](Benchmark& self) { self.also_on_host(); })
      .def("revision", [](Benchmark& self, int number) { self.revision(number); });
  module.def("run_script",
             [](const nb::bytes& path, nb::callable load, std::vector<nb::bytes> words) {
               return run_script(path.c_str(), std::move(load), std::move(words));
             });
}

}  // namespace gpubench::python
