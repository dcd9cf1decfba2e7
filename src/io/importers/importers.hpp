// Other tools' result files as Results. Each reader throws DecodeError.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

std::vector<Results> decode_nvbench(const nlohmann::json& document);  // one for each device
Results decode_google_benchmark(const nlohmann::json& document);
Results decode_primbench(const nlohmann::json& document);

}  // namespace gpubench
