#include "src/worker/catalog/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/axis_values.hpp"
#include "src/model/case_id.hpp"
#include "src/worker/catalog/lacking_suites.hpp"

namespace gpubench {
namespace {

using Names = std::vector<std::string>;

// The benchmarks that answer to one of the wanted names; all of them if none is wanted.
Catalog narrowed(const Catalog& catalog, const Names& wanted, std::string_view kind,
                 Names (*names_of_benchmark)(const Definition&)) {
  std::set<const Definition*> kept;
  for (const std::string& typed : wanted) {
    const std::string name = trimmed(typed);
    Names known;
    bool found = false;
    for (const Definition* benchmark : catalog) {
      for (const std::string& candidate : names_of_benchmark(*benchmark)) {
        known.push_back(candidate);
        if (same_name(candidate, name)) {
          kept.insert(benchmark);
          found = true;
        }
      }
    }
    if (!found) {
      reject_lacking_suite(name);
      const std::string lacking = kind == "suite" ? "" : lacking_suites_note();
      throw UsageError(fmt::format(
          "there is no {} '{}'{}; {}{}", kind, name, kind == "suite" ? "" : " in the selection",
          suggestion(name, known), lacking.empty() ? "" : " (" + lacking + ")"));
    }
  }
  Catalog result = catalog;
  std::erase_if(result,
                [&](auto* benchmark) { return !wanted.empty() && !kept.contains(benchmark); });
  return result;
}

Choice choice_of(const Definition& benchmark, const Names& sweeps) {
  Choice choice{.benchmark = &benchmark, .comparison_axis = benchmark.comparison_axis};
  for (const std::string& name : sweeps.empty() ? benchmark.default_run : sweeps) {
    if (const NamedSweep* sweep = benchmark.find_sweep(trimmed(name))) {
      choice.sweeps.push_back(sweep);
    }
  }
  return choice;
}

std::pair<std::string, std::string> assignment(const std::string& flag, const std::string& text) {
  const auto halves = split_assignment(text);
  if (!halves || halves->second.empty()) {
    throw UsageError(fmt::format("{} '{}': write AXIS=VALUE", flag, text));
  }
  return *halves;
}

std::vector<Choice*> having_axis(const Catalog& catalog, Choices& chosen, const std::string& axis) {
  std::vector<Choice*> having;
  Names known;
  for (Choice& choice : chosen.choices) {
    std::ranges::copy(choice.benchmark->axis_names(), std::back_inserter(known));
    if (choice.benchmark->find_axis(axis) != nullptr) {
      having.push_back(&choice);
    }
  }
  if (!having.empty()) {
    return having;
  }
  const auto other = std::ranges::find_if(catalog, [&](auto* b) { return b->find_axis(axis); });
  const std::string remedy = other == catalog.end()
                                 ? suggestion(axis, known)
                                 : "--benchmark " + (*other)->full_name() + " has";
  throw UsageError(fmt::format("no selected benchmark has an axis '{}'; {}", axis, remedy));
}

// The axis's own hint says more than the name of another benchmark that takes the value.
std::string why_refused(const Catalog& catalog, const Axis& refusing, const TypedValue& typed) {
  const auto other = std::ranges::find_if(catalog, [&](const Definition* benchmark) {
    const Axis* axis = benchmark->find_axis(refusing.name);
    return axis != nullptr && !axis->domain.choices.empty() && admit(*axis, typed);
  });
  if (other == catalog.end() || !refusing.hint.empty()) {
    return refusal_text(refusing, typed);
  }
  return fmt::format("no selected benchmark takes {}={}; --benchmark {} does", refusing.name,
                     typed.text, (*other)->full_name());
}

// As 50,257 does.
bool looks_like_one_number(const std::vector<TypedValue>& values) {
  return values.size() > 1 && std::ranges::all_of(values, [&](const TypedValue& value) {
           const std::size_t digits = value.text.size();
           return value.text.find_first_not_of("0123456789") == std::string::npos &&
                  (&value == values.data() ? digits <= 3 : digits == 3);
         });
}

void apply_set(const Catalog& catalog, Choices& chosen, const std::string& set) {
  const auto [name, text] = assignment("--set", set);
  const std::vector<Choice*> having = having_axis(catalog, chosen, name);
  const std::vector<TypedValue> typed_values = parse_values(text);
  if (typed_values.empty()) {
    throw UsageError(fmt::format("--set '{}' gives no value", set));
  }
  if (text.find(':') == std::string::npos && looks_like_one_number(typed_values)) {
    chosen.notes.push_back(fmt::format(
        "--set '{}' is {} values; if one number was meant, leave out the thousands separators", set,
        typed_values.size()));
  }
  std::map<const Choice*, std::string> first_dropped;
  for (const TypedValue& typed : typed_values) {
    bool admitted = false;
    for (Choice* choice : having) {
      const Axis& axis = *choice->benchmark->find_axis(name);
      Values& values = choice->fixed[axis.name];
      if (const auto value = admit(axis, typed)) {
        values.push_back(*value);
        admitted = true;
      } else {
        first_dropped.try_emplace(choice, axis.name + "=" + typed.text);
      }
    }
    if (!admitted) {
      throw UsageError(why_refused(catalog, *having[0]->benchmark->find_axis(name), typed));
    }
  }
  for (const auto& [choice, dropped] : first_dropped) {
    const Axis& axis = *choice->benchmark->find_axis(name);
    chosen.notes.push_back(fmt::format("{} has no cases with {}; it takes {}",
                                       choice->benchmark->full_name(), dropped, domain_text(axis)));
  }
}

void apply_reference(const Catalog& catalog, Choices& chosen, const std::string& reference) {
  const auto [name, text] = assignment("--reference", reference);
  const TypedValue typed{text, parse_number(text)};
  const std::vector<Choice*> having = having_axis(catalog, chosen, name);
  bool admitted = false;
  for (Choice* choice : having) {
    const Axis& axis = *choice->benchmark->find_axis(name);
    if (const auto value = admit(axis, typed)) {
      choice->comparison_axis = {axis.name, *value};
      admitted = true;
    }
  }
  if (!admitted) {
    throw UsageError("--reference: " + refusal_text(*having[0]->benchmark->find_axis(name), typed));
  }
}

}  // namespace

Catalog named_benchmarks(const Catalog& catalog, const Selection& selection) {
  Catalog named = narrowed(catalog, selection.suites, "suite",
                           [](const Definition& b) { return Names{b.suite}; });
  named = narrowed(named, selection.benchmarks, "benchmark",
                   [](const Definition& b) { return Names{b.name, b.full_name()}; });
  return narrowed(named, selection.sweeps, "sweep", [](const Definition& b) {
    Names names;
    std::ranges::transform(b.sweeps, std::back_inserter(names), &NamedSweep::name);
    return names;
  });
}

Choice choose_case(const Catalog& catalog, const std::string& id) {
  const ParsedId parsed = parse_id(id);
  const Definition& benchmark =
      *named_benchmarks(catalog, {.suites = {parsed.suite}, .benchmarks = {parsed.benchmark}})[0];
  Choice choice{.benchmark = &benchmark, .comparison_axis = benchmark.comparison_axis};
  for (const Axis& axis : benchmark.axes) {
    if (axis.domain.implied) {
      choice.fixed[axis.name] = {*axis.domain.implied};
    }
  }
  for (const auto& [name, value] : parsed.params) {
    const Axis* axis = benchmark.find_axis(name);
    if (axis == nullptr) {
      throw UsageError(fmt::format("{} has no axis '{}'; {}", benchmark.full_name(), name,
                                   suggestion(name, benchmark.axis_names())));
    }
    const TypedValue typed{value.text(), parse_number(value.text())};
    const auto admitted = admit(*axis, typed);
    if (!admitted) {
      throw UsageError(refusal_text(*axis, typed));
    }
    choice.fixed[axis->name] = {*admitted};
  }
  for (const Axis& axis : benchmark.axes) {
    if (!choice.fixed.contains(axis.name) && !axis.domain.exists_if) {
      throw UsageError(
          fmt::format("--case takes a whole id, and '{}' lacks {}; use --filter to "
                      "search by part of an id",
                      id, axis.name));
    }
  }
  return choice;
}

Choices choose(const Catalog& catalog, const Selection& selection) {
  Choices chosen;
  if (selection.names_benchmarks()) {
    const bool default_run = !selection.all && !selection.suites.empty() &&
                             selection.benchmarks.empty() && selection.sweeps.empty();
    for (const Definition* benchmark : named_benchmarks(catalog, selection)) {
      if (!default_run || !benchmark->on_request) {
        chosen.choices.push_back(choice_of(*benchmark, selection.sweeps));
      }
    }
  }
  for (const std::string& suite : selection.suites) {
    if (std::ranges::none_of(chosen.choices, [&](const Choice& choice) {
          return same_name(choice.benchmark->suite, trimmed(suite));
        })) {
      chosen.notes.push_back(fmt::format(
          "nothing of the suite '{}' is selected: --benchmark and --sweep narrow --suite", suite));
    }
  }
  Names sets = selection.sets;
  if (!selection.cache.empty()) {
    sets.push_back(fmt::format("{}={}", cache_axis,
                               same_name(selection.cache, "both") ? "cold,hot" : selection.cache));
  }
  if (!sets.empty() && !selection.names_benchmarks()) {
    throw UsageError("--set and --cache do not apply to --case, whose id gives every value");
  }
  for (const std::string& set : sets) {
    apply_set(catalog, chosen, set);
  }
  for (const std::string& id : selection.cases) {
    chosen.choices.push_back(choose_case(catalog, id));
  }
  if (!selection.reference.empty()) {
    apply_reference(catalog, chosen, selection.reference);
  }
  return chosen;
}

}  // namespace gpubench
