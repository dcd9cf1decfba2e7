// A registered benchmark, as `gpubench list` describes it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "src/model/axis_values.hpp"

namespace gpubench {

struct SweepInfo {
  std::string name;
  std::vector<std::pair<std::string, Values>> axes;  // the values that its points give each axis
};

struct BenchmarkInfo {
  std::string suite;
  std::string name;
  std::string summary;
  std::int64_t revision = 1;
  std::vector<Axis> axes;
  std::vector<SweepInfo> sweeps;
  std::vector<std::string> default_run;  // names of sweeps
  bool on_request = false;
  std::string operands;                  // what an added variant is given; empty if it takes none
  std::vector<std::string> unavailable;  // what cannot run on this machine, and why
};

}  // namespace gpubench
