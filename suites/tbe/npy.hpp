// NumPy's .npy files, as far as lists of integers go.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace gpubench::tbe {

// Throws UsageError, which names the file and the cause.
std::vector<std::int64_t> read_npy_integers(const std::string& path, std::int64_t max_count);

}  // namespace gpubench::tbe
