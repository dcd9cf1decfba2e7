#include "src/io/stored_times.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include <gpubench/error.hpp>

#include "src/io/json_input.hpp"

namespace gpubench {
namespace {

// The lines of --peer-csv have no heading and each suite's own fields, among them a time.
bool starts_with_peer_line(const std::string& text) {
  std::vector<std::string> fields;
  boost::split(fields, text.substr(0, text.find('\n')), boost::is_any_of(",;\t"));
  return fields.size() > 1 && std::ranges::any_of(fields, [](const std::string& padded) {
           const std::string field = boost::trim_copy(padded);
           return field.size() > 2 && std::ranges::count(field, '.') == 1 &&
                  field.find_first_not_of("0123456789.e+-") == std::string::npos;
         });
}

}  // namespace

// By marks and not by parsing, so that a file which is cut off or of a later version counts too.
StoredTimes stored_times(const std::string& path) {
  std::error_code unknown;
  if (path == "-" || !std::filesystem::is_regular_file(path, unknown)) {
    return StoredTimes::none;
  }
  std::string text;
  try {
    text = read_input_file(path);
  } catch (const UsageError&) {
    return StoredTimes::none;  // too large for results, or not ours to read
  }
  const auto holds = [&](std::string_view mark) { return text.find(mark) != std::string::npos; };
  const std::size_t first = text.find_first_not_of("\uFEFF \t\r\n");
  if (first != std::string::npos && text[first] == '{') {
    constexpr std::array marks{"\"time_us\"",    "\"real_time\"",  "\"items_per_second\"",
                               "/time/gpu/mean", "/time/cpu/mean", "Average GPU Time"};
    return std::ranges::any_of(marks, holds) ? StoredTimes::json : StoredTimes::none;
  }
  // A row's status, its empty reason code, whether it was checked, and a median.
  for (const std::string_view row : {",ok,,true,", ",ok,,false,"}) {
    for (auto at = text.find(row); at != std::string::npos; at = text.find(row, at + 1)) {
      if (text[at + row.size()] != ',') {
        return holds("median_us") ? StoredTimes::csv : StoredTimes::none;
      }
    }
  }
  // A table has a column of medians only if a case was timed, and ends with the counts.
  const bool is_timed_table = (holds(" median ") || holds("\nmedian ")) && holds(" skipped, ");
  if (is_timed_table || (holds("<title>gpubench report</title>") && holds("\"time_us\":"))) {
    return StoredTimes::report;
  }
  return starts_with_peer_line(text) ? StoredTimes::csv : StoredTimes::none;
}

void refuse_to_lose_times(const std::string& flag, const std::string& path,
                          StoredTimes replacement) {
  if (replacement != StoredTimes::json && stored_times(path) > replacement) {
    constexpr std::array forms{"something without times", "a report", "a table"};
    throw UsageError(fmt::format(
        "{} holds timed results, which {} would replace by {}; name another file, or remove it",
        path, flag, forms.at(static_cast<std::size_t>(replacement))));
  }
}

void refuse_result_file_name(const std::string& flag, const std::string& path) {
  if (boost::iequals(std::filesystem::path(path).extension().string(), ".json")) {
    throw UsageError(flag + " names " + path +
                     ", which looks like a result file; put the file to write after the flag");
  }
}

}  // namespace gpubench
