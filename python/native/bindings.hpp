// The parts of the module `gpubench._native`, whose types are in _native.pyi.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <gpubench/case.hpp>

namespace gpubench::python {

namespace nb = nanobind;

void bind_case(nb::module_& module);
void bind_catalog(nb::module_& module);
void bind_session(nb::module_& module);

// Calls `body` with a `_native.Case`. It returns None, or the status, code and reason of a case
// that has no result. Throws what has ended the case on this side.
void run_python_body(Case& running, nb::handle body);

nb::dict dict_of(const Point& point);

// Throws std::invalid_argument, which Python sees as ValueError, for any other name.
template <class Enum>
Enum enum_named(const std::string& what, const std::string& name) {
  std::string known;
  int number = 0;
  for (const std::string_view candidate : names_of(Enum{})) {
    if (candidate == name) {
      return static_cast<Enum>(number);
    }
    known += (number++ > 0 ? ", " : "") + std::string(candidate);
  }
  throw std::invalid_argument(what + " is '" + name + "'; use one of " + known);
}

}  // namespace gpubench::python
