// The choices as C++ and as Python. Users' text appears only in string literals.
#include <boost/algorithm/string/erase.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <limits>
#include <set>

#include <gpubench/detail/text.hpp>

#include "src/report/tuning/output.hpp"

namespace gpubench {
namespace {

// What one benchmark's part of a file holds.
struct ChoiceTable {
  std::string suite;
  std::string benchmark;
  std::vector<std::pair<Point, Point>> rows;  // a workload, and its best point
  std::optional<Point> for_all;
};

std::vector<ChoiceTable> choice_tables(const Tuning& tuning) {
  std::vector<ChoiceTable> tables;
  for (const WorkloadChoice& choice : tuning.workloads) {
    const CaseSpec& workload = choice.search->space.workload;
    if (choice.best == nullptr) {
      continue;
    }
    if (tables.empty() || tables.back().suite != workload.suite ||
        tables.back().benchmark != workload.benchmark) {
      tables.push_back({workload.suite, workload.benchmark, {}, choice.best->point});
    }
    tables.back().rows.emplace_back(workload.params, choice.best->point);
    for (const SharedChoice& shared : tuning.shared) {
      if (choice.search >= &shared.group.front() && choice.search <= &shared.group.back()) {
        tables.back().for_all = shared.point;
      }
    }
  }
  return tables;
}

// Both languages read these escapes alike. Two question marks could begin a trigraph.
std::string source_string(std::string_view text) {
  std::string literal = "\"";
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    const bool is_special = code < ' ' || code == 0x7f || letter == '"' || letter == '\\' ||
                            (letter == '?' && literal.back() == '?');
    literal += is_special ? fmt::format("\\{:03o}", code) : std::string(1, letter);
  }
  return literal + '"';
}

std::string source_literal(const Value& value) {
  if (value.kind() == Value::Kind::text) {
    return source_string(value.text());
  }
  const std::string text = value.spelled();
  const bool looks_whole = text.find_first_not_of("-0123456789") == std::string::npos;
  return value.kind() == Value::Kind::real && looks_whole ? text + ".0" : text;
}

std::string python_point(const Point& point) {
  std::vector<std::string> entries;
  for (const auto& [axis, value] : point) {
    entries.push_back(source_string(axis) + ": " + source_literal(value));
  }
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

// A C++ name that is not in `taken`, to which it is added.
std::string identifier(std::string_view text, std::set<std::string>& taken) {
  constexpr std::string_view reserved =
      " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t "
      "char16_t char32_t class co_await co_return co_yield compl concept const const_cast "
      "consteval constexpr constinit continue decltype default delete do double dynamic_cast else "
      "enum errno explicit export extern false float for friend goto if inline int linux long "
      "mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected "
      "public register reinterpret_cast requires return short signed sizeof static static_assert "
      "static_cast struct switch template this thread_local throw true try typedef typeid typename "
      "typeof union unix unsigned using virtual void volatile wchar_t while xor xor_eq EOF NULL ";
  std::string name;
  for (const char letter : text) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      name += letter;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) {
    name.pop_back();
  }
  if (name.empty() || std::isdigit(static_cast<unsigned char>(name[0])) != 0) {
    name.insert(0, "n");
  }
  while (reserved.find(" " + name + " ") != std::string_view::npos || !taken.insert(name).second) {
    name += '_';
  }
  return name;
}

// A struct with a member for each axis that any of some points has.
class PointStruct {
 public:
  void learn(const Point& point) {
    for (const auto& [axis, value] : point) {
      const Value* known = widest_.find(axis);
      if (known == nullptr || value.kind() == Value::Kind::real ||
          (known->kind() == Value::Kind::integer && !fits_int(value))) {
        widest_.set(axis, value);
      }
    }
  }

  std::string definition(const std::string& name) const {
    std::set<std::string> taken;
    std::string text = "struct " + name + " {\n";
    for (const auto& [axis, value] : widest_) {
      const char* whole = fits_int(value) ? "int" : "long long";
      const char* number = value.kind() == Value::Kind::real ? "double" : whole;
      text += fmt::format("  {} {};\n", value.kind() == Value::Kind::text ? "const char*" : number,
                          identifier(axis, taken));
    }
    return text + "};\n";
  }

  std::string initializer(const Point& point) const {
    std::vector<std::string> members;
    for (const auto& [axis, widest] : widest_) {
      const Value* value = point.find(axis);
      members.push_back(value == nullptr ? "{}" : source_literal(*value));
    }
    return fmt::format("{{{}}}", fmt::join(members, ", "));
  }

 private:
  static bool fits_int(const Value& value) {
    return value.kind() == Value::Kind::integer &&
           std::abs(value.real()) <= std::numeric_limits<int>::max();
  }

  Point widest_;  // for each axis, a value that needs the widest type
};

std::string header_part(const ChoiceTable& table, const std::string& name) {
  PointStruct workload;
  PointStruct point;
  for (const auto& [params, best] : table.rows) {
    workload.learn(params);
    point.learn(best);
  }
  point.learn(table.for_all.value_or(Point{}));
  std::string text = fmt::format("\nnamespace {} {{\n\n{}\n{}\n", name,
                                 workload.definition("Workload"), point.definition("Point"));
  text += "struct Choice {\n  Workload workload;\n  Point best;\n};\n\n";
  text += "inline constexpr Choice choices[] = {\n";
  for (const auto& [params, best] : table.rows) {
    text += fmt::format("    {{{}, {}}},\n", workload.initializer(params), point.initializer(best));
  }
  text += "};\n";
  if (table.for_all) {
    text += fmt::format("\ninline constexpr Point for_all{};\n", point.initializer(*table.for_all));
  }
  return text + fmt::format("\n}}  // namespace {}\n", name);
}

std::string device_mark(std::string_view comment, const std::string& device) {
  return fmt::format("{} Written by gpubench tune for {}.", comment, source_string(device));
}

std::string benchmark_mark(std::string_view comment) {
  return fmt::format("{} Benchmark: ", comment);
}

std::string digest_mark(std::string_view comment) {
  return fmt::format("{} Digest, which shows edits: ", comment);
}

// Of the letters and digits alone, so that a formatter or another line ending is no edit.
std::string digest_of_source(std::string text) {
  std::erase_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return fmt::format("{:016x}", stable_hash(text));
}

std::string with_marks(const Tuning& tuning, std::string_view comment, const std::string& code) {
  std::string marks = device_mark(comment, tuning.device) + "\n";
  for (const ChoiceTable& table : choice_tables(tuning)) {
    marks += benchmark_mark(comment) + source_string(table.suite + "/" + table.benchmark) + "\n";
  }
  marks += digest_mark(comment);
  return marks + digest_of_source(marks + code) + "\n" + code;
}

}  // namespace

std::string other_contents(std::string text, std::string_view comment, const std::string& device,
                           const std::set<std::string>& benchmarks) {
  const std::size_t mark = text.find(digest_mark(comment));
  if (mark == std::string::npos || text.find(device_mark(comment, device)) == std::string::npos) {
    return "something other than the choices for " + device;
  }
  const std::size_t digest = mark + digest_mark(comment).size();
  const std::string stated = text.substr(digest, digest_of_source("").size());
  if (stated != digest_of_source(text.erase(digest, stated.size()))) {
    return "edits that were made after tune wrote it";
  }
  for (const std::string& benchmark : benchmarks) {
    boost::erase_first(text, benchmark_mark(comment) + source_string(benchmark));
  }
  return text.find(benchmark_mark(comment)) < text.find(digest_mark(comment))
             ? "the choices for another benchmark"
             : "";
}

std::string tuning_header(const Tuning& tuning) {
  std::set<std::string> devices;
  const std::string space = "tuned::" + identifier(tuning.device, devices);
  std::string text = fmt::format("#pragma once\n\nnamespace {} {{\n", space);
  std::set<std::string> taken;
  for (const ChoiceTable& table : choice_tables(tuning)) {
    text += header_part(table, identifier(table.suite + "_" + table.benchmark, taken));
  }
  return with_marks(tuning, header_comment, text + fmt::format("\n}}  // namespace {}\n", space));
}

std::string tuning_dictionary(const Tuning& tuning) {
  std::string text = fmt::format("TUNED = {{\n    {}: {{\n", source_string(tuning.device));
  for (const ChoiceTable& table : choice_tables(tuning)) {
    text +=
        fmt::format("        {}: {{\n            \"for_all\": {},\n            \"choices\": [\n",
                    source_string(table.suite + "/" + table.benchmark),
                    table.for_all ? python_point(*table.for_all) : "None");
    for (const auto& [params, best] : table.rows) {
      text += fmt::format("                {{\"workload\": {}, \"best\": {}}},\n",
                          python_point(params), python_point(best));
    }
    text += "            ],\n        },\n";
  }
  return with_marks(tuning, dictionary_comment, text + "    },\n}\n");
}

}  // namespace gpubench
