// The result file: docs/results.md describes it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "src/results/model.hpp"

namespace gpubench {

inline constexpr std::string_view format_name = "gpubench-results";
inline constexpr std::int64_t format_version = 1;

// One case per line, so that a baseline in git shows a readable diff.
// Throws MachineError rather than give a text that could not be read back.
std::string results_json(const Results& results);

bool is_gpubench_document(const nlohmann::json& document);

// Both throw UsageError, which names the file and the place.
Results decode_results(const nlohmann::json& document, const std::string& path);
Results read_results(const std::string& path);

// One case as one line of JSON, and back. decode_case throws DecodeError.
std::string case_json(const CaseResult& result);
CaseResult decode_case(const nlohmann::json& json);

}  // namespace gpubench
