// The six configurations of MLPerf Storage v1.0, as settings with dotted keys.
#pragma once

#include <string>

#include <gpubench/value.hpp>

namespace gpubench::storage {

inline const Values models{"unet3d", "cosmoflow", "resnet50"};
inline const Values accelerator_types{"h100", "a100"};

// What MLPerf Storage's YAML file holds, in its order.
Point stock_settings(const std::string& model, const std::string& accelerator);

// What DLIO assumes where the file is silent.
const Point& default_settings();

}  // namespace gpubench::storage
