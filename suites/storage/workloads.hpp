// The six configurations of MLPerf Storage v1.0 and the three of v3.0, as settings with dotted
// keys.
#pragma once

#include <string>

#include <gpubench/value.hpp>

#include "suites/storage/rules.hpp"

namespace gpubench::storage {

inline const Values models{"unet3d", "cosmoflow", "resnet50", "retinanet"};
inline const Values accelerator_types{"h100", "a100", "b200", "mi355"};

// Those for which the model has a configuration. The first is the default.
Values accelerators_for(const std::string& model);

// What MLPerf Storage's YAML file holds, in its order, with v1.0's keys. Throws UsageError if there
// is no such pair.
Point stock_settings(const std::string& model, const std::string& accelerator);

// What DLIO assumes where the file is silent.
const Point& default_settings();

// Later editions write record_length_bytes for record_length. Either spelling may be typed.
std::string published_key(const std::string& key, Rules rules);
std::string v1_key(const std::string& key);

}  // namespace gpubench::storage
