// Quantities as people read them.
#pragma once

#include <string>

namespace gpubench {

// Four significant digits or so, without an exponent: 3.104, 25.12, 1374, 128256.
std::string figure_text(double value);

std::string time_text(double microseconds);  // 13.02 µs, 1374 µs, 16.10 ms, 2.348 s
std::string bytes_text(double bytes);        // 512 B, 16 MiB, 79.11 GiB

}  // namespace gpubench
