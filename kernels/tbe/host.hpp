// The passes of tbe.hpp on the CPU, without a cache.
#pragma once

#include <functional>

#include "kernels/tbe/model.hpp"

namespace gpubench::tbe::host {

// Calls work(begin, end) on disjoint ranges that cover [0, count), on any threads.
using Splitter = std::function<void(std::int64_t count,
                                    const std::function<void(std::int64_t, std::int64_t)>& work)>;

void forward(const Tables& tables, const Request& request, Elements output, const Splitter& split);
void inference(const QuantisedTables& quantised, const Request& request, Elements output,
               const Splitter& split);
void backward(const Tables& tables, const Request& request, Elements gradient,
              const Optimizer& optimizer, const Splitter& split);

}  // namespace gpubench::tbe::host
