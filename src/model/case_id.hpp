// How a case is named: suite/benchmark[axis=value,...].
#pragma once

#include <string>
#include <string_view>

#include "src/model/results.hpp"

namespace gpubench {

// A comma, bracket or backslash in a value is escaped with a backslash.
std::string spell_id(std::string_view suite, std::string_view benchmark, const Point& params);

struct ParsedId {
  std::string suite;
  std::string benchmark;
  Point params;  // every value as text
};

// Throws UsageError.
ParsedId parse_id(std::string_view id);

// Equal for the same case, whatever the order of its params and the spelling of its numbers.
std::string identity(std::string_view suite, std::string_view benchmark, const Point& params);

// The flags that select this case alone, and measure it as it was; ready for a POSIX shell.
std::string rerun_flags(const CaseResult& result, const Context& context);

// The command that runs this case alone, ready for a POSIX shell.
std::string rerun_command(const CaseResult& result, const Context& context);

// A failed case's reason ends with that command. A report that shows it apart leaves it out there.
std::string reason_with_rerun(const CaseResult& result, const Context& context);
std::string reason_without_rerun(const std::string& reason);

// Profiles the case in Nsight Compute, at the clocks at which it was timed.
std::string ncu_command(const CaseResult& result, Context context);

}  // namespace gpubench
