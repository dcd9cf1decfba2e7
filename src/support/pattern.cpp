#include "src/support/pattern.hpp"

// std::regex recurses through its states, so their number bounds the stack between two characters.
#define _GLIBCXX_REGEX_STATE_LIMIT 10000  // NOLINT(bugprone-reserved-identifier): libstdc++'s

#include <boost/iterator/iterator_adaptor.hpp>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <regex>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench {
namespace {

// A type of our own keeps that limit from a suite's regular expressions.
struct RegexTraits : std::regex_traits<char> {};
using Regex = std::basic_regex<char, RegexTraits>;

// std::regex backtracks without limit. It does compare iterators at each step, so they can stop it.
struct SearchBudget {
  std::int64_t steps = 20'000'000;
  const char* stack_top = nullptr;

  void spend() {
    constexpr std::ptrdiff_t max_stack_bytes = 2 << 20;
    const auto* frame = static_cast<const char*>(__builtin_frame_address(0));
    if (--steps < 0 || stack_top - frame > max_stack_bytes) {
      throw std::regex_error(std::regex_constants::error_complexity);
    }
  }
};

class BudgetedIterator : public boost::iterator_adaptor<BudgetedIterator, const char*> {
 public:
  BudgetedIterator() : iterator_adaptor_(nullptr) {}
  BudgetedIterator(const char* place, SearchBudget& budget)
      : iterator_adaptor_(place), budget_(&budget) {}

  bool equal(const BudgetedIterator& other) const {
    if (budget_ != nullptr) {
      budget_->spend();
    }
    return base() == other.base();
  }

 private:
  SearchBudget* budget_ = nullptr;
};

// suite/benchmark[axis=value,...]
bool is_whole_id(const std::string& text) {
  const std::size_t open = text.find_first_of("[\\^$*+?(|");
  return open != std::string::npos && text[open] == '[' && text.find('/') < open &&
         text.find('=', open) != std::string::npos && text.ends_with(']');
}

}  // namespace

Pattern::Pattern(const std::string& flag, const std::string& expression)
    : flag_(flag), expression_(expression) {
  constexpr std::size_t max_length = 4096;  // std::regex recurses over its pattern
  if (const std::string id = trimmed(expression); is_whole_id(id)) {
    search_ = [id](const std::string& text) { return same_name(text, id); };
    return;
  }
  if (expression.size() > max_length) {
    throw UsageError(fmt::format("{} takes at most {} characters", flag, max_length));
  }
  Regex compiled;
  try {
    compiled.assign(expression, Regex::icase | Regex::nosubs);
  } catch (const std::regex_error& error) {
    const bool is_too_large = error.code() == std::regex_constants::error_space;
    if (expression.starts_with('*')) {
      throw UsageError(fmt::format("{} '{}' is not a regular expression; write .* for any text",
                                   flag, expression));
    }
    throw UsageError(fmt::format(
        "{} '{}' is not a regular expression ({}); write \\[ for a bracket, or give a whole id",
        flag, expression, is_too_large ? "it repeats too much" : error.what()));
  }
  search_ = [=, budget = std::make_shared<SearchBudget>()](const std::string& text) {
    constexpr std::int64_t steps_per_text = 50'000;
    budget->steps += steps_per_text;
    budget->stack_top = static_cast<const char*>(__builtin_frame_address(0));
    try {
      // Another tool's names may hold any sign, and stand for themselves too.
      return text == expression ||
             std::regex_search(BudgetedIterator(text.data(), *budget),
                               BudgetedIterator(text.data() + text.size(), *budget), compiled);
    } catch (const std::regex_error&) {
      throw UsageError(fmt::format("{} '{}' takes too long to search; avoid repeats within repeats",
                                   flag, expression));
    }
  };
}

bool Pattern::matches_any(const std::vector<std::string>& texts) const {
  return std::ranges::any_of(texts, search_);
}

}  // namespace gpubench
