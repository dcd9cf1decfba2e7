#include "suites/tbe/per_table.hpp"

#include <cctype>
#include <charconv>
#include <cmath>

#include <gpubench/detail/text.hpp>

namespace gpubench::tbe {
namespace {

std::optional<double> decimal_of(const std::string& text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const auto parsed = std::from_chars(text.data(), end, number);
  return parsed.ec == std::errc{} && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

}  // namespace

std::vector<std::string> items_of(const std::string& list) {
  std::vector<std::string> items(1);
  for (const char letter : list) {
    std::string& item = items.back();
    const bool begins_exponent = item.size() > 1 && (item.ends_with('e') || item.ends_with('E')) &&
                                 std::isdigit(static_cast<unsigned char>(item.end()[-2])) != 0;
    if (letter == '+' && !begins_exponent) {
      items.emplace_back();
    } else {
      item += letter;
    }
  }
  std::ranges::transform(items, items.begin(), trimmed);
  return items;
}

std::optional<double> number_of(const std::string& text) {
  const std::size_t caret = text.find('^');
  const auto base = decimal_of(trimmed(text.substr(0, caret)));
  if (!base || caret == std::string::npos) {
    return base;
  }
  const auto exponent = decimal_of(trimmed(text.substr(caret + 1)));
  return exponent && *base >= 0 ? std::optional(std::pow(*base, *exponent)) : std::nullopt;
}

}  // namespace gpubench::tbe
