#include "src/analysis/file_selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/model/case_id.hpp"
#include "src/model/id_filter.hpp"

namespace gpubench {
namespace {

using Names = std::vector<std::string>;
using NamesOfCase = std::function<Names(const CaseResult&)>;

void for_each_case(const Files& files, const std::function<void(const CaseResult&)>& visit) {
  for (const Results* file : files) {
    std::ranges::for_each(file->cases, visit);
  }
}

// Keeps the cases that answer to one of the wanted names; all of them if none is wanted.
CaseFilter name_filter(const Files& files, const Names& wanted, std::string_view kind,
                       const NamesOfCase& names_of_case) {
  if (wanted.empty()) {
    return [](const CaseResult&) { return true; };
  }
  std::set<std::string> known;
  for_each_case(files, [&](const CaseResult& result) {
    std::ranges::copy(names_of_case(result), std::inserter(known, known.end()));
  });
  std::set<std::string> kept;
  for (const std::string& typed : wanted) {
    const std::string name = trimmed(typed);
    const auto is_named = [&](const std::string& candidate) { return same_name(candidate, name); };
    if (std::ranges::none_of(known, is_named)) {
      throw UsageError(fmt::format("the files hold no {} '{}'; {:.500}", kind, name,
                                   suggestion(name, {known.begin(), known.end()})));
    }
    std::ranges::copy_if(known, std::inserter(kept, kept.end()), is_named);
  }
  return [kept, names_of_case](const CaseResult& result) {
    return std::ranges::any_of(names_of_case(result), [&](auto& n) { return kept.contains(n); });
  };
}

// As `run --set` reads it: 2^20 for 1048576, FP32 for f32.
bool names_value(const TypedValue& typed, const Value& value) {
  return admit({.defaults = {value}, .domain = {.choices = {value}}}, typed) ||
         same_name(typed.text, value.spelled());
}

bool is_case(const ParsedId& id, const CaseResult& result) {
  const auto is_given = [&](const Point::Entry& entry) {
    const Point::Entry* given = find_axis(id.params, entry.first);
    if (given == nullptr) {
      const Value* implied = result.implied_params.find(entry.first);
      return implied != nullptr && *implied == entry.second;
    }
    return names_value({given->second.text(), parse_number(given->second.text())}, entry.second);
  };
  const auto exists = [&](const auto& entry) { return find_axis(result.params, entry.first); };
  return same_name(id.suite, result.suite) && same_name(id.benchmark, result.benchmark) &&
         std::ranges::all_of(result.params, is_given) && std::ranges::all_of(id.params, exists);
}

std::set<std::string> ids_named(const Files& files, const Names& typed_ids) {
  std::set<std::string> known;
  if (!typed_ids.empty()) {
    for_each_case(files, [&](const CaseResult& result) { known.insert(result.id); });
  }
  std::set<std::string> ids;
  for (const std::string& typed : typed_ids) {
    if (known.contains(trimmed(typed))) {
      ids.insert(trimmed(typed));
      continue;
    }
    const ParsedId parsed = parse_id(typed);
    std::set<std::string> found;
    for_each_case(files, [&](const CaseResult& result) {
      if (is_case(parsed, result)) {
        found.insert(result.id);
      }
    });
    if (found.empty()) {
      throw UsageError(fmt::format(
          "the files hold no case '{}'; use --filter to search by part of an id", typed));
    }
    ids.merge(found);
  }
  return ids;
}

// A case that lacks an axis ignores its --set, as in `run`.
CaseFilter value_filter(const Files& files, const Names& sets) {
  std::map<std::string, std::set<std::string>> wanted;
  for (const std::string& set : sets) {
    const AxisValues named = find_values(files, "--set", set);
    for (const Value& value : named.values) {
      wanted[named.axis].insert(value.spelled());
    }
  }
  return [wanted](const CaseResult& result) {
    return std::ranges::all_of(wanted, [&](const auto& set) {
      const Point::Entry* entry = find_axis(result.params, set.first);
      return entry == nullptr || set.second.contains(entry->second.spelled());
    });
  };
}

}  // namespace

const Point::Entry* find_axis(const Point& params, const std::string& name) {
  auto entry = std::ranges::find(params, name, &Point::Entry::first);
  if (entry == params.end()) {
    entry = std::ranges::find_if(params, [&](auto& e) { return same_name(e.first, name); });
  }
  return entry == params.end() ? nullptr : &*entry;
}

AxisValues find_values(const Files& files, const std::string& flag, const std::string& text) {
  const auto halves = split_assignment(text);
  const auto typed_values = halves ? parse_values(halves->second) : std::vector<TypedValue>{};
  if (typed_values.empty()) {
    throw UsageError(fmt::format("{} '{}': write AXIS=VALUES", flag, text));
  }
  AxisValues named;
  std::set<std::string> axes;
  std::map<std::string, Value> held;
  for_each_case(files, [&](const CaseResult& result) {
    for (const auto& [axis, value] : result.params) {
      axes.insert(axis);
    }
    if (const Point::Entry* entry = find_axis(result.params, halves->first)) {
      named.axis = entry->first;
      held.try_emplace(entry->second.spelled(), entry->second);
    }
  });
  if (held.empty()) {
    throw UsageError(fmt::format("{}: the files hold no axis '{}'; {:.500}", flag, halves->first,
                                 suggestion(halves->first, {axes.begin(), axes.end()})));
  }
  for (const TypedValue& typed : typed_values) {
    auto found = held.find(typed.number ? typed.number->spelled() : typed.text);
    if (found == held.end()) {
      found = std::ranges::find_if(held, [&](auto& h) { return names_value(typed, h.second); });
    }
    if (found == held.end()) {
      Names known;
      std::ranges::transform(held, std::back_inserter(known), [](auto& h) { return h.first; });
      throw UsageError(fmt::format("{}: the files hold no case with {}={}; {:.500}", flag,
                                   named.axis, typed.text, suggestion(typed.text, known)));
    }
    named.values.push_back(found->second);
  }
  return named;
}

CaseFilter case_filter(const Files& files, const Selection& selection) {
  const std::vector<CaseFilter> by_name{
      name_filter(files, selection.suites, "suite", [](auto& r) { return Names{r.suite}; }),
      name_filter(files, selection.benchmarks, "benchmark",
                  [](auto& r) { return Names{r.benchmark, r.suite + "/" + r.benchmark}; }),
      name_filter(files, selection.sweeps, "sweep", [](auto& r) { return r.sweeps; }),
      value_filter(files, selection.sets)};
  const bool only_ids = !selection.cases.empty() && !selection.names_benchmarks();
  return [by_name, only_ids, ids = ids_named(files, selection.cases),
          patterns = IdFilter(selection.filters, selection.excludes)](const CaseResult& result) {
    const auto keeps = [&](const CaseFilter& filter) { return filter(result); };
    return (ids.contains(result.id) || (!only_ids && std::ranges::all_of(by_name, keeps))) &&
           patterns.keeps(result.id);
  };
}

void keep_selected(const std::vector<std::vector<Results>*>& sides, const Selection& selection) {
  if (selection.arguments().empty()) {
    return;
  }
  Files files;
  for (const std::vector<Results>* side : sides) {
    std::ranges::copy(files_of(*side), std::back_inserter(files));
  }
  const CaseFilter keeps = case_filter(files, selection);
  for (std::vector<Results>* side : sides) {
    for (Results& file : *side) {
      std::erase_if(file.cases, std::not_fn(keeps));
    }
  }
  if (std::ranges::all_of(files, [](const Results* file) { return file->cases.empty(); })) {
    throw UsageError("the selection matches no case in the files");
  }
}

}  // namespace gpubench
