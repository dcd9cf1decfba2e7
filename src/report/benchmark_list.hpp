// The output of `gpubench list`.
#pragma once

#include <string>
#include <vector>

#include "src/model/benchmark_info.hpp"

namespace gpubench {

std::string benchmark_list_text(const std::vector<BenchmarkInfo>& benchmarks);
std::string benchmark_list_json(const std::vector<BenchmarkInfo>& benchmarks);

}  // namespace gpubench
