// primbench. It records no time, so a case's time is its items over its rate.
#include <map>

#include <gpubench/detail/text.hpp>

#include "src/io/importers/common.hpp"
#include "src/io/importers/importers.hpp"
#include "src/model/case_id.hpp"

namespace gpubench {
namespace primbench {
namespace {

struct Facts : std::map<std::string, LooseValue> {
  std::string text(const char* key) const { return contains(key) ? at(key).spelled() : ""; }
};

void decode(const JsonIn& json, Facts& facts) {
  gpubench::decode(json, static_cast<std::map<std::string, LooseValue>&>(facts));
}

struct Backend {
  std::string name;
  std::string runtime_version;
  std::string driver_version;
  Facts compiler;

  static void fields(auto& self, auto&& field) {
    field("name", self.name);
    field("runtime_version", self.runtime_version);
    field("driver_version", self.driver_version);
    field("compiler", self.compiler);
  }
};

struct General {
  std::string algorithm;
  std::string build_type;
  Facts gpu;
  Backend backend;
  std::string host_name;
  std::string date;
  std::string commit_hash;

  static void fields(auto& self, auto&& field) {
    field("algorithm", self.algorithm, Required{});
    field("library_build_type", self.build_type);
    field("gpu", self.gpu, Required{});
    field("backend", self.backend);
    field("host_name", self.host_name);
    field("date", self.date);
    field("commit_hash", self.commit_hash);
  }
};

struct Head {
  General general;
  Facts settings;
  Facts custom_settings;

  static void fields(auto& self, auto&& field) {
    field("general", self.general, Required{});
    field("settings", self.settings);
    field("custom_settings", self.custom_settings);
  }
};

struct Specialization {
  std::string name;
  Facts meta;
  Figure items;
  Figure items_per_second;
  Figure bytes_per_second;
  Figure noise_percent;
  bool noise_timeout = false;
  std::map<std::string, Figure> temperatures;

  static void fields(auto& self, auto&& field) {
    field("name", self.name, Required{});
    field("meta", self.meta);
    field("items", self.items, Required{});
    field("items_per_second", self.items_per_second, Required{});
    field("bytes_per_second", self.bytes_per_second);
    field("noise_percent", self.noise_percent);
    field("noise_timeout", self.noise_timeout);
    field("gpu_temp_celsius", self.temperatures);
  }
};

struct File {
  Head head;
  std::vector<Specialization> specializations;

  static void fields(auto& self, auto&& field) {
    field("context", self.head, Required{});
    field("specializations", self.specializations, Required{});
  }
};

// The size and the cache's state are settings of the whole run, but they define a case's work.
CaseResult named_case(const Head& head, const Specialization& specialization) {
  CaseResult result{{.suite = "primbench", .benchmark = head.general.algorithm}};
  result.tool_command = fmt::format("{} --filter {}", unnamed_program,
                                    shell_quoted(exact_pattern(specialization.name)));
  for (const auto& [axis, value] : specialization.meta) {
    if (axis != "algo" && axis != "lvl") {
      add_param(result, axis, value);
    }
  }
  if (specialization.meta.empty()) {
    add_param(result, "name", specialization.name);
  }
  if (head.settings.contains("size")) {
    add_param(result, specialization.meta.contains("size") ? "--size" : "size",
              head.settings.at("size"));
    result.tool_command += " --size " + shell_quoted(head.settings.text("size"));
  }
  if (head.settings.text("hot") == "true") {
    add_param(result, "hot", "true");
    result.tool_command += " --hot";
  }
  for (const auto& [name, value] : head.custom_settings) {
    if (const std::string text = value.spelled(); text != "false") {
      result.tool_command +=
          " " + shell_quoted("--" + name) + (text == "true" ? "" : " " + shell_quoted(text));
    }
  }
  result.id = spell_id(result.suite, result.benchmark, result.params);
  return result;
}

CaseResult case_of(const Head& head, const Specialization& specialization) {
  CaseResult result = named_case(head, specialization);
  result.backend = head.general.backend.name;
  if (!specialization.items || specialization.items_per_second.value_or(0) <= 0) {
    result.status = Status::failed;
    result.reason_code = "no_time";
    result.reason = "items_per_second is not a positive number";
    return result;
  }
  const double time_us = *specialization.items / *specialization.items_per_second * 1e6;
  // The rate is that of the last batch alone, so its error is the whole spread of the batches.
  const Figure& noise = specialization.noise_percent;
  result.time_us =
      times_around(time_us, noise ? std::optional(std::abs(*noise) / 100 * time_us) : std::nullopt);
  result.sampling = SamplingRecord{.noise_percent = noise, .noisy = specialization.noise_timeout};
  set_rates(result, time_us, specialization.bytes_per_second, specialization.items_per_second);
  if (specialization.temperatures.contains("end")) {
    result.conditions = Conditions{.temperature_c = specialization.temperatures.at("end")};
  }
  return result;
}

Context context_of(const Head& head) {
  const General& general = head.general;
  const Backend& backend = general.backend;
  Context context{.commit = general.commit_hash, .date = general.date, .host = general.host_name};
  context.versions = {{"driver", backend.driver_version},
                      {"runtime", backend.runtime_version},
                      {"compiler", trimmed(backend.compiler.text("name") + " " +
                                           backend.compiler.text("version"))}};
  context.settings["library_build_type"] = general.build_type;
  for (const auto& [name, value] : head.settings) {
    if (!name.ends_with("_out")) {  // the names of its output files
      context.settings[name] = value;
    }
  }
  for (const auto& [name, value] : head.custom_settings) {
    context.settings[std::string(custom_setting_prefix) + name] = value;
  }
  context.devices.push_back({.backend = backend.name,
                             .name = general.gpu.text("name"),
                             .architecture = general.gpu.text("arch")});
  return context;
}

}  // namespace
}  // namespace primbench

Results decode_primbench(const JsonIn& document) {
  const auto file = decoded<primbench::File>(document);
  Results results{.complete = true,
                  .dry_run = file.head.settings.text("dry") == "true",
                  .context = context_of(file.head),
                  .tool = "primbench"};
  for (const primbench::Specialization& specialization : file.specializations) {
    results.cases.push_back(case_of(file.head, specialization));
  }
  number_duplicates(results.cases);
  return results;
}

}  // namespace gpubench
