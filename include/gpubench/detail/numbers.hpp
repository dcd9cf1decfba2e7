// Numbers as users write them.
#pragma once

#include <optional>
#include <string_view>

#include <gpubench/value.hpp>

namespace gpubench {

// 12, 0.5, 1e6, 2^20, 64MiB or 1_000. Whole numbers that fit come back as exact integers.
std::optional<Value> parse_number(std::string_view text);

}  // namespace gpubench
