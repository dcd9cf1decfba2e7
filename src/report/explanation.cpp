#include "src/report/explanation.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "src/model/kernel_text.hpp"
#include "src/support/markup.hpp"

namespace gpubench {
namespace {

using Phrases = std::vector<std::string>;

// Lines about the call, or about one of its kernels.
struct ExplainedPart {
  std::string title;
  std::string sentence;
  std::vector<Phrases> details;
};

std::string counter_text(const Metric& counter) {
  if (counter.unit == "B") {
    return bytes_text(counter.value);
  }
  if (counter.unit == "%") {
    return fmt::format("{:.1f}%", counter.value);
  }
  return figure_text(counter.value) + (counter.unit.empty() ? "" : " " + counter.unit);
}

ExplainedPart call_part(const CaseResult& result) {
  std::map<std::string, Metric> counters = result.counters;
  std::erase_if(counters,
                [&](auto& entry) { return !is_shown_in_explanation(result, entry.second); });
  Phrases traffic;
  for (const std::string way : {"read", "written"}) {
    const auto declared = counters.extract("declared_" + way);
    if (const auto measured = counters.extract("dram_" + way)) {
      traffic.push_back(
          fmt::format("dram_{} {}{}", way, counter_text(measured.mapped()),
                      declared ? " (declared " + counter_text(declared.mapped()) + ")" : ""));
    }
  }
  Phrases others;
  for (const auto& [name, counter] : counters) {
    // The only kernel's figures are the call's too.
    if (result.kernels.size() != 1 || !result.kernels.front().counters.contains(name)) {
      others.push_back(name + " " + counter_text(counter));
    }
  }
  return {"the call", fmt::to_string(fmt::join(traffic, ", ")), {others}};
}

ExplainedPart kernel_part(const KernelRecord& kernel) {
  Phrases facts;
  for (const auto& [name, value] : kernel_facts(kernel)) {
    if (!value.empty() && value != "none") {
      facts.push_back(fmt::format("{} {}", name, value));
    }
  }
  Phrases figures;
  for (const auto& [name, counter] : kernel.counters) {
    figures.push_back(name + " " + counter_text(counter));
  }
  return {short_kernel_name(kernel.name), kernel.explanation, {facts, figures}};
}

std::vector<ExplainedPart> explained_parts(const CaseResult& result) {
  std::vector<ExplainedPart> parts{call_part(result)};
  std::ranges::transform(result.kernels, std::back_inserter(parts), kernel_part);
  for (ExplainedPart& part : parts) {
    std::erase(part.details, Phrases{});
  }
  std::erase_if(parts, [](auto& part) { return part.sentence.empty() && part.details.empty(); });
  return parts;
}

std::string heading_of(const ExplainedPart& part) {
  return part.title + (part.sentence.empty() ? "" : ": " + part.sentence);
}

std::string wrapped_phrases(const Phrases& phrases) {
  constexpr std::size_t width = 96;
  std::string text;
  std::string line;
  for (const std::string& phrase : phrases) {
    if (!line.empty() && line.size() + phrase.size() > width) {
      text += "    " + std::exchange(line, "") + ",\n";
    }
    line += (line.empty() ? "" : ", ") + printable(phrase);
  }
  return text + "    " + line + "\n";
}

std::string case_explanation_text(const CaseResult& result) {
  std::string text = printable(result.id) + "\n";
  for (const ExplainedPart& part : explained_parts(result)) {
    text += "  " + printable(heading_of(part)) + "\n";
    for (const Phrases& phrases : part.details) {
      text += wrapped_phrases(phrases);
    }
  }
  return text + (result.ncu_command.empty() ? "" : "  " + printable(result.ncu_command) + "\n") +
         "\n";
}

std::string case_explanation_markdown(const CaseResult& result) {
  std::string text = "\n" + markdown_code(result.id) + "\n\n";
  for (const ExplainedPart& part : explained_parts(result)) {
    text += "- " + markdown_text(heading_of(part)) + "\n";
    for (const Phrases& phrases : part.details) {
      text += "  - " + markdown_text(fmt::to_string(fmt::join(phrases, ", "))) + "\n";
    }
  }
  return text + (result.ncu_command.empty() ? "" : "- " + markdown_code(result.ncu_command) + "\n");
}

std::string of_explained_cases(const Results& results, std::string (*text_of)(const CaseResult&)) {
  std::string text;
  const bool was_asked = results.context.setting("explain") == "true";
  for (const CaseResult& result : results.cases) {
    if (!result.ncu_command.empty() || (was_asked && !result.kernels.empty())) {
      text += text_of(result);
    }
  }
  return text;
}

}  // namespace

std::string explanations_text(const Results& results) {
  return of_explained_cases(results, case_explanation_text);
}

std::string explanations_markdown(const Results& results) {
  return of_explained_cases(results, case_explanation_markdown);
}

// They are too many for a table. A counter with a direction is the benchmark's own, and is judged.
bool is_shown_in_explanation(const CaseResult& result, const Metric& counter) {
  return !result.ncu_command.empty() && counter.better.empty();
}

}  // namespace gpubench
