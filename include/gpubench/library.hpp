// A shared library that is loaded on first use, so that its absence removes only what needs it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <gpubench/benchmark.hpp>

namespace gpubench {

// A shared library that is loaded when it is first used. Keep it in a static: once loaded, it
// stays.
class Library {
 public:
  // The files are tried in order, on the dynamic loader's usual search path, and then in the lib
  // folder of this Python package, as NVIDIA's wheels have it.
  Library(std::string name, std::vector<std::string> files, std::string python_package = "");

  // Why it cannot be loaded, or nothing.
  std::optional<std::string> problem();

  // The address of a function. Null if the library, or this version of it, lacks the function.
  template <class Function>
  Function* find(const char* symbol) {
    return reinterpret_cast<Function*>(address(symbol));
  }

  // The same, but throws DeviceError where find() gives null.
  template <class Function>
  Function* get(const char* symbol) {
    return reinterpret_cast<Function*>(required_address(symbol));
  }

  // Calls a function that returns a status, and throws DeviceError unless that is 0.
  // The arguments' types must be exactly those of the parameters.
  template <class... Parameters>
  void call(const char* symbol, Parameters... arguments) {
    require_success(symbol, get<int(Parameters...)>(symbol)(arguments...));
  }

  // Puts the version into the result file.
  void record_version(const std::string& version) const;

 private:
  bool load_from(const std::string& folder);
  void* address(const char* symbol);
  void* required_address(const char* symbol);
  void require_success(const char* symbol, int status) const;

  std::string name_;
  std::vector<std::string> files_;
  std::string python_package_;
  void* handle_ = nullptr;
  std::optional<std::string> problem_;
};

// Puts the version of a library that is not loaded, such as one of headers alone, into the result
// file.
void record_version(const std::string& name, const std::string& version);

// Met on an NVIDIA GPU where the library loads.
Need a_cuda_library(Library& library);

}  // namespace gpubench
