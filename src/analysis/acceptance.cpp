#include "src/analysis/acceptance.hpp"

#include <boost/algorithm/string.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/axis_values.hpp"

namespace gpubench {
namespace {

// "au = - 50 %" becomes "au=-50%", which is one word.
std::string with_change_joined(const std::string& line) {
  if (!line.ends_with('%')) {
    return line;
  }
  std::string rest = trimmed(line.substr(0, line.size() - 1));
  const std::size_t number = rest.find_last_not_of("0123456789.") + 1;
  std::string change = rest.substr(number) + "%";
  rest.erase(number);
  for (const std::string_view signs : {"+-", "="}) {
    // A sign that touches the pattern, as in "n=1+ 5%", is a part of it.
    const std::string before = trimmed(rest);
    if (before.size() > 1 && signs.find(before.back()) != std::string::npos &&
        (signs == "=" || before.find_last_of(" \t=") == before.size() - 2)) {
      change.insert(0, 1, before.back());
      rest = before.substr(0, before.size() - 1);
    }
  }
  return (change.starts_with('=') ? trimmed(rest) : rest) + change;
}

std::string unquoted(const std::string& text) {
  const bool is_quoted =
      text.size() > 2 && text.front() == text.back() && text.find_first_of("\"'`") == 0;
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

Acceptance parse_line(const std::string& line, const std::string& place) {
  const std::string tidy = with_change_joined(line);
  const std::size_t gap = tidy.find_last_of(" \t");
  const std::string change = tidy.substr(gap + 1);
  const std::size_t amount = change.find('=') + 1;  // 0 without a metric
  const auto percent = change.ends_with('%')
                           ? parse_number(change.substr(amount, change.size() - amount - 1))
                           : std::nullopt;
  const bool is_removal = same_name(change, "removed");
  if (gap == std::string::npos || !(percent || is_removal)) {
    throw UsageError(place + ": write an id or a pattern, then +30%, METRIC=30% or removed");
  }
  Acceptance acceptance{.line = line,
                        .place = place,
                        .pattern = Pattern(place + ":", unquoted(trimmed(tidy.substr(0, gap)))),
                        .is_removal = is_removal,
                        .metric = amount == 0 ? "" : change.substr(0, amount - 1),
                        .percent = percent ? percent->real() : 0};
  if (acceptance.is_for_time() && acceptance.percent < 0) {
    throw UsageError(place + ": a time that falls needs no line; for a slowdown, write +30%");
  }
  return acceptance;
}

bool accepts(const Acceptances& acceptances, const std::string& id, const auto& covers) {
  return std::ranges::any_of(acceptances, [&](const Acceptance& acceptance) {
    return !acceptance.is_spent_for(id) && covers(acceptance) && acceptance.pattern.matches(id);
  });
}

}  // namespace

bool Acceptance::is_for_time() const {
  return !is_removal && (metric.empty() || same_name(metric, "time"));
}

std::vector<std::string> acceptance_lines(std::string text) {
  boost::erase_first(text, "\uFEFF");
  boost::replace_all(text, "\r\n", "\n");
  std::vector<std::string> lines;
  boost::split(lines, text, boost::is_any_of("\r\n"));
  for (std::string& line : lines) {
    line = line.starts_with('#')
               ? ""
               : trimmed(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
  }
  return lines;
}

Acceptances parse_acceptances(const std::string& text, const std::string& path) {
  if (text.find('\0') != std::string::npos) {
    throw UsageError(path + ": the file is UTF-16 or binary; save it as UTF-8");
  }
  Acceptances acceptances;
  int number = 0;
  for (const std::string& line : acceptance_lines(text)) {
    ++number;
    if (!line.empty()) {
      acceptances.push_back(parse_line(line, fmt::format("{}, line {}", path, number)));
    }
  }
  return acceptances;
}

bool accepts_time(const Acceptances& acceptances, const std::string& id, double percent) {
  return accepts(acceptances, id, [&](const Acceptance& acceptance) {
    return acceptance.is_for_time() && percent <= acceptance.percent;
  });
}

bool accepts_metric(const Acceptances& acceptances, const std::string& id,
                    const std::string& metric, double percent) {
  // No percentage of zero is enough, so all of the new value counts as the change.
  const double size = std::isinf(percent) ? 100 : std::abs(percent);
  return accepts(acceptances, id, [&](const Acceptance& acceptance) {
    return same_name(acceptance.metric, metric) && size <= std::abs(acceptance.percent) &&
           (acceptance.percent > 0 || percent < 0);
  });
}

bool accepts_removal(const Acceptances& acceptances, const std::string& id) {
  return accepts(acceptances, id,
                 [](const Acceptance& acceptance) { return acceptance.is_removal; });
}

}  // namespace gpubench
