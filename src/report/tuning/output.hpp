// The choices of `gpubench tune`, for people and for programs.
#pragma once

#include <string>

#include "src/analysis/tuning/tuning.hpp"

namespace gpubench {

// `context` gives the commands that rerun the best points.
std::string tuning_text(const Tuning& tuning, const Context& context);
std::string tuning_json(const Tuning& tuning, const Context& context);

// A C++17 header, and a Python module. Both leave out workloads that have no valid point.
std::string tuning_header(const Tuning& tuning);
std::string tuning_dictionary(const Tuning& tuning);

// The words by which those two are known as the choices for this device.
std::string source_mark(const std::string& device);

}  // namespace gpubench
