// Which files and cases may be set against each other.
#pragma once

#include <string>
#include <vector>

#include "src/model/results.hpp"

namespace gpubench {

// Each throws UsageError. What a file does not record is taken to match.
void require_comparable(const Context& base, const Context& next, bool allow_other_gpu);
void require_same_method(const CaseResult& base, const CaseResult& next);

using Files = std::vector<const Results*>;

Files files_of(const std::vector<Results>& side);

// The name of the device that the cases ran on; empty if the file does not say.
std::string model_of(const Context& context);

// By the name, and for a GPU by its architecture, size and power limit, as far as both record them.
bool is_same_model(const Context& a, const Context& b);
std::string model_with_details(const Context& context);

// The name, with the details if one of the files has another model of that name.
std::string model_among(const Context& context, const Files& files);

// A file that records no policy counts as burst.
std::string power_of(const Context& context);

// The files of a side that ran on the same model as `wanted`. If there are none and the side holds
// one model only, all of them, for require_comparable() to judge; else throws UsageError.
Files matching_files(const Files& side, const Context& wanted);

struct Match {
  Files base;
  Files next;
};

// One match for each model that both sides hold, every file in it comparable. Throws UsageError.
std::vector<Match> match_models(const Files& base, const Files& next, bool allow_other_gpu);

}  // namespace gpubench
