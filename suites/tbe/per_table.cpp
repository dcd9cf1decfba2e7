#include "suites/tbe/per_table.hpp"

#include <cctype>

#include <gpubench/detail/text.hpp>

namespace gpubench::tbe {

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

}  // namespace gpubench::tbe
