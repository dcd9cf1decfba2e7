// What the readers of other tools' files share.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/codec.hpp"

namespace gpubench {

// A number that may be written as text. NaN and the infinities count as absent.
struct Figure : std::optional<double> {};
void decode(const JsonIn& json, Figure& figure);

// Any value at all; a list or an object becomes its JSON text.
struct LooseValue : Value {};
void decode(const JsonIn& json, LooseValue& value);

// Nothing unless the whole text is a number.
std::optional<Value> number_in(std::string_view text);

// A time, with the interval that its standard error gives.
Times times_around(double time_us, std::optional<double> error_us);

// The work of one call and its rates, from the rates that the tool computed for `time_us`.
void set_rates(CaseResult& result, double time_us, std::optional<double> bytes_per_s,
               std::optional<double> items_per_s);

// The tools allow two cases of one name. The second gets the axis repeat=2, and so on.
void number_duplicates(std::vector<CaseResult>& cases);

// Throws DecodeError if the case would have more than max_axes.
void add_param(CaseResult& result, const std::string& axis, const Value& value);

// A regular expression that matches this text alone.
std::string exact_pattern(std::string_view text);

// Stands in a rerun command for a program that the file does not name.
inline constexpr const char* unnamed_program = "PROGRAM";

}  // namespace gpubench
