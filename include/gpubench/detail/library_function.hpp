// A function of a library that is loaded on first use, declared without the vendor's header so that
// a build does not need it. A test holds each declaration against that header (vendor_api.hpp).
#pragma once

#include <gpubench/library.hpp>

namespace gpubench {

template <Library& (*GetLibrary)(), class Signature>
struct LibraryFunction;

template <Library& (*GetLibrary)(), class Result, class... Parameters>
struct LibraryFunction<GetLibrary, Result(Parameters...)> {
  using Signature = Result(Parameters...);
  const char* name;

  // Throws DeviceError if the library lacks the function.
  Result operator()(Parameters... arguments) const {
    return GetLibrary().template get<Signature>(name)(arguments...);
  }

  // For a function that returns a status: also throws unless that is 0.
  void checked(Parameters... arguments) const { GetLibrary().call(name, arguments...); }

  // Null if the library lacks the function. Does not throw, so destructors can use it.
  Signature* find() const { return GetLibrary().template find<Signature>(name); }
};

}  // namespace gpubench
