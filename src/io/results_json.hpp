// The result file: docs/results.md describes it.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <string>

#include "src/model/results.hpp"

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

// Makes results_json() write again what decode_results() has ignored in this document.
void keep_unknown_keys(const nlohmann::json& document, Results& results);

// One case as one line of JSON, and back. A line that is cut short gives nothing.
std::string case_json(const CaseResult& result);
std::optional<CaseResult> parse_case(std::string_view line);

// JSON objects have no order, so a case that was decoded takes its axes' order from its id.
void order_params_as_in_id(CaseSpec& spec);

}  // namespace gpubench
