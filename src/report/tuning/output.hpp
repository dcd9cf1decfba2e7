// The choices of `gpubench tune`, for people and for programs.
#pragma once

#include <set>
#include <string>

#include "src/analysis/tuning/tuning.hpp"

namespace gpubench {

// `context` gives the commands that rerun the best points.
std::string tuning_text(const Tuning& tuning, const Context& context);
std::string tuning_json(const Tuning& tuning, const Context& context);

// A C++17 header, and a Python module. Both leave out workloads that have no valid point.
std::string tuning_header(const Tuning& tuning);
std::string tuning_dictionary(const Tuning& tuning);

// How each of those two begins a comment.
inline constexpr std::string_view header_comment = "//";
inline constexpr std::string_view dictionary_comment = "#";

// What such a file holds that new choices for these benchmarks would not replace; empty if nothing.
std::string other_contents(std::string text, std::string_view comment, const std::string& device,
                           const std::set<std::string>& benchmarks);

}  // namespace gpubench
