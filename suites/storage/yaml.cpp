#include "suites/storage/yaml.hpp"

#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "suites/storage/workloads.hpp"

namespace gpubench::storage {
namespace {

constexpr std::size_t max_key_depth = 8;

std::string text_of(const YAML::Node& document) {
  return YAML::Dump(document) + "\n";
}

// 1e+06 would be text to a YAML 1.1 reader.
std::string scalar_of(const Value& value) {
  if (value.kind() != Value::Kind::real) {
    return value.spelled();
  }
  std::string digits = fmt::format("{:.9f}", value.real());
  digits.erase(digits.find_last_not_of('0') + 1);
  return digits.ends_with('.') ? digits.substr(0, digits.size() - 1) : digits;
}

}  // namespace

std::string nested_yaml(const std::string& top, const Point& settings) {
  YAML::Node document;
  for (const auto& [key, value] : settings) {
    const std::vector<std::string> parts = split_unescaped(key, '.');
    YAML::Node node = document[top];
    for (const std::string& part : parts) {
      if (node.IsScalar() || part.empty() || parts.size() > max_key_depth) {
        throw UsageError(fmt::format("--param '{}': no setting can have this key", key));
      }
      node.reset(node[part]);
    }
    if (node.IsMap()) {
      throw UsageError(fmt::format("--param '{}' names a group of settings", key));
    }
    node = scalar_of(value);
  }
  return text_of(document);
}

std::string workload_yaml(const Point& settings, Rules rules) {
  Point published;
  for (const auto& [key, value] : settings) {
    published.set(published_key(key, rules), value);
  }
  return nested_yaml("workload", published);
}

std::string overrides_yaml(const Config& config) {
  YAML::Node list;
  list.push_back(fmt::format("workload={}_{}", config.model, config.accelerator));
  list.push_back("++workload.workflow.generate_data=False");
  list.push_back("++workload.workflow.train=True");
  for (const auto& [key, value] : config.overrides) {
    list.push_back(
        fmt::format("++workload.{}={}", published_key(key, config.rules), scalar_of(value)));
  }
  return text_of(list);
}

std::string workload_in_overrides(const std::string& text, const fs::path& path) {
  try {
    for (const std::string& entry : YAML::Load(text).as<std::vector<std::string>>()) {
      if (const auto halves = split_assignment(entry);
          halves && same_name(halves->first, "workload")) {
        return halves->second;
      }
    }
  } catch (const YAML::Exception& error) {
    throw UsageError(
        fmt::format("{}: it is no list of overrides: {}", path.string(), error.what()));
  }
  throw UsageError(path.string() + ": no line has workload=");
}

}  // namespace gpubench::storage
