#include "src/io/results_json.hpp"

#include <gpubench/error.hpp>

#include "src/io/codec.hpp"
#include "src/io/json_input.hpp"
#include "src/model/validate.hpp"

namespace gpubench {
namespace {

struct Header {
  std::string format;
  std::int64_t version = 0;

  static void fields(auto& self, auto&& field) {
    field("format", self.format, Required{});
    field("version", self.version, Required{});
  }
};

// The parts of `read` that `written` lacks; null if there are none.
JsonIn lacking_parts(const JsonIn& read, const JsonOut& written) {
  JsonIn lacking;
  if (read.is_object() && written.is_object()) {
    for (const auto& [key, value] : read.items()) {
      if (JsonIn part = written.contains(key) ? lacking_parts(value, written[key]) : value;
          !part.is_null()) {
        lacking[key] = std::move(part);
      }
    }
  } else if (read.is_array() && written.is_array() && read.size() == written.size()) {
    for (std::size_t i = 0; i < read.size(); ++i) {
      if (JsonIn part = lacking_parts(read[i], written[i]); !part.is_null()) {
        lacking[i] = std::move(part);
      }
    }
  }
  return lacking;
}

void add_lacking_parts(JsonOut& written, const JsonOut& lacking) {
  if (lacking.is_object() && written.is_object()) {
    for (const auto& [key, part] : lacking.items()) {
      if (written.contains(key)) {
        add_lacking_parts(written[key], part);
      } else {
        written[key] = part;
      }
    }
  } else if (lacking.is_array() && written.is_array()) {
    for (std::size_t i = 0; i < std::min(lacking.size(), written.size()); ++i) {
      add_lacking_parts(written[i], lacking[i]);
    }
  }
}

// Ends with an empty list of results.
JsonOut encode_head(const Results& results) {
  JsonOut head = encode(Header{std::string(format_name), format_version});
  head.update(encode(Results{
      .complete = results.complete, .dry_run = results.dry_run, .context = results.context}));
  if (!results.unknown_keys.empty()) {
    head.erase("results");
    add_lacking_parts(head, JsonOut::parse(results.unknown_keys));
    head["results"] = JsonOut::array();
  }
  return head;
}

// JSON has no NaN, and a counter without a value could not be read back.
JsonOut encode_case(const CaseResult& result) {
  JsonOut object = encode(result);
  for (const auto& [name, counter] : result.counters) {
    if (!std::isfinite(counter.value)) {
      object["counters"].erase(name);
    }
  }
  if (!result.unknown_keys.empty()) {
    add_lacking_parts(object, JsonOut::parse(result.unknown_keys));
  }
  return object;
}

}  // namespace

std::string case_json(const CaseResult& result) {
  return json_text(encode_case(result));
}

void order_params_as_in_id(CaseSpec& spec) {
  std::vector<std::pair<std::size_t, const Point::Entry*>> placed;
  for (const Point::Entry& entry : spec.params) {
    const std::string spelled = entry.first + "=";
    placed.emplace_back(std::min(spec.id.find("[" + spelled), spec.id.find("," + spelled)), &entry);
  }
  std::ranges::sort(placed);
  Point ordered;
  for (const auto& [position, entry] : placed) {
    ordered.set(entry->first, entry->second);
  }
  spec.params = std::move(ordered);
}

std::optional<CaseResult> parse_case(std::string_view line) {
  const JsonIn json = JsonIn::parse(line, nullptr, false);
  if (json.is_discarded()) {
    return std::nullopt;
  }
  auto result = decoded<CaseResult>(json);
  order_params_as_in_id(result);
  return result;
}

std::string results_json(const Results& results) {
  if (const auto fault = first_invalid(results)) {
    throw MachineError("gpubench could not read these results back: " + *fault);
  }
  std::string text = json_with_lines(encode_head(results), results.cases, encode_case);
  if (text.size() > max_input_bytes) {
    throw MachineError(
        fmt::format("the results exceed {} MiB, which gpubench could not read back; "
                    "split the run with --shard",
                    max_input_bytes >> 20));
  }
  return text;
}

bool is_gpubench_document(const nlohmann::json& document) {
  return document.contains("format") && document["format"] == std::string(format_name);
}

Results decode_results(const nlohmann::json& document, const std::string& path) {
  if (!is_gpubench_document(document)) {
    throw UsageError(fmt::format(R"({}: not a gpubench result file: it lacks "format": "{}")", path,
                                 format_name));
  }
  try {
    const std::int64_t version = decoded<Header>(document).version;
    if (version > format_version || version < 1) {
      throw UsageError(
          fmt::format("{}: format version {}, but this gpubench reads version {}; "
                      "use the gpubench that wrote it, or a newer one",
                      path, version, format_version));
    }
    auto results = decoded<Results>(document);
    std::ranges::for_each(results.cases, order_params_as_in_id);
    results.source = path;
    validate_results(results);
    return results;
  } catch (const DecodeError& error) {
    throw UsageError(path + ": " + error.with_place());
  }
}

void keep_unknown_keys(const nlohmann::json& document, Results& results) {
  results.unknown_keys = lacking_parts(document, encode_head(results)).dump();
  for (std::size_t i = 0; i < results.cases.size(); ++i) {
    results.cases[i].unknown_keys =
        lacking_parts(document["results"][i], encode_case(results.cases[i])).dump();
  }
}

Results read_results(const std::string& path) {
  return decode_results(parse_json(read_input_file(path), path), path);
}

}  // namespace gpubench
