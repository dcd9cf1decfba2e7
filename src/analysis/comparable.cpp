#include "src/analysis/comparable.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

namespace gpubench {
namespace {

bool differ(const std::string& a, const std::string& b) {
  return !a.empty() && !b.empty() && !same_name(a, b);
}

void require_same(std::string_view what, const std::string& a, const std::string& b,
                  std::string_view remedy, const std::string& subject = "") {
  if (differ(a, b)) {
    throw UsageError(fmt::format("cannot compare {}{}across {}: '{}' and '{}'; {}", subject,
                                 subject.empty() ? "" : " ", what, a, b, remedy));
  }
}

constexpr std::string_view backend_remedy = "measure both sides with one --device";
constexpr std::string_view timer_remedy = "measure both sides with one --timer";

std::string backend_of(const Context& context) {
  return context.devices.empty() ? "" : context.devices.front().backend;
}

std::string timer_of(const Context& context) {
  return context.setting("timer");
}

// One file for each model that the files name.
Files one_of_each_model(const Files& files) {
  Files examples;
  for (const Results* file : files) {
    if (!model_of(file->context).empty() && std::ranges::none_of(examples, [&](auto* example) {
          return is_same_model(example->context, file->context);
        })) {
      examples.push_back(file);
    }
  }
  return examples;
}

Files on_model(Files files, const Context& wanted) {
  std::erase_if(files, [&](const Results* file) { return !is_same_model(file->context, wanted); });
  return files;
}

std::string models_text(const Files& files) {
  std::set<std::string> names;
  for (const Results* file : one_of_each_model(files)) {
    names.insert(model_with_details(file->context));
  }
  return fmt::format("'{}'", fmt::join(names, "', '"));
}

[[noreturn]] void refuse_models(const std::string& a, const std::string& b) {
  throw UsageError(
      fmt::format("no GPU model is on both sides: one holds {}, the other {}; name one file "
                  "of each and pass --allow-other-gpu to compare them anyway",
                  a, b));
}

// What a file does not record is zero, and matches.
bool are_close(double a, double b, double share) {
  return a == 0 || b == 0 || std::abs(a - b) <= share * std::max(a, b);
}

void require_all_comparable(const Match& match, bool allow_other_gpu) {
  const Results& first = *match.base.front();
  for (const Files* side : {&match.base, &match.next}) {
    for (const Results* file : *side) {
      require_same("tools", first.tool, file->tool, "each times in its own way");
      require_comparable(first.context, file->context, allow_other_gpu);
    }
  }
}

}  // namespace

std::string model_of(const Context& context) {
  return context.devices.empty() ? "" : trimmed(context.devices.front().name);
}

// A name alone may stand for a whole card and its MIG slice, for cards that are held to different
// powers, or for any of AMD's ("AMD Radeon Graphics"). ECC takes a part of the memory.
bool is_same_model(const Context& a, const Context& b) {
  if (a.devices.empty() || b.devices.empty()) {
    return true;
  }
  const DeviceRecord& one = a.devices.front();
  const DeviceRecord& other = b.devices.front();
  return !differ(model_of(a), model_of(b)) &&
         (one.backend == "host" ||
          (!differ(one.architecture, other.architecture) &&
           are_close(static_cast<double>(one.multiprocessors),
                     static_cast<double>(other.multiprocessors), 0) &&
           are_close(static_cast<double>(one.memory_bytes), static_cast<double>(other.memory_bytes),
                     0.1) &&
           are_close(one.power_limit_w.value_or(0), other.power_limit_w.value_or(0), 0.02)));
}

std::string model_with_details(const Context& context) {
  if (context.devices.empty() || context.devices.front().backend == "host") {
    return model_of(context);
  }
  const DeviceRecord& device = context.devices.front();
  std::vector<std::string> details{
      device.architecture,
      device.multiprocessors > 0 ? fmt::format("{} multiprocessors", device.multiprocessors) : "",
      device.memory_bytes > 0 ? fmt::format("{} GiB", device.memory_bytes >> 30) : "",
      device.power_limit_w ? fmt::format("{} W", *device.power_limit_w) : ""};
  std::erase(details, "");
  return model_of(context) +
         (details.empty() ? "" : fmt::format(" ({})", fmt::join(details, ", ")));
}

std::string model_among(const Context& context, const Files& files) {
  const bool name_is_shared = std::ranges::any_of(files, [&](const Results* file) {
    return same_name(model_of(file->context), model_of(context)) &&
           !is_same_model(file->context, context);
  });
  return name_is_shared ? model_with_details(context) : model_of(context);
}

std::string power_of(const Context& context) {
  const std::string policy = context.setting("power");
  return policy.empty() ? "burst" : policy;
}

void require_comparable(const Context& base, const Context& next, bool allow_other_gpu) {
  require_same("backends", backend_of(base), backend_of(next), backend_remedy);
  require_same("timers", timer_of(base), timer_of(next), timer_remedy);
  if (backend_of(base) != "host") {
    require_same("power policies", power_of(base), power_of(next),
                 "measure both sides with one --power");
  }
  for (const auto& [name, value] : base.settings) {
    if (name.starts_with(custom_setting_prefix)) {
      require_same("values of " + name, value.spelled(), next.setting(name),
                   "it may change the work, so measure both sides with one");
    }
  }
  if (!allow_other_gpu && !is_same_model(base, next)) {
    throw UsageError(fmt::format(
        "cannot compare across {} models: '{}' and '{}'; pass --allow-other-gpu to do it anyway",
        backend_of(base) == "host" ? "CPU" : "GPU", model_with_details(base),
        model_with_details(next)));
  }
}

void require_same_method(const CaseResult& base, const CaseResult& next) {
  require_same("backends", base.backend, next.backend, backend_remedy, next.id);
  if (base.method && next.method) {
    require_same("timers", base.method->timer, next.method->timer, timer_remedy, next.id);
  }
}

Files files_of(const std::vector<Results>& side) {
  Files files;
  std::ranges::transform(side, std::back_inserter(files), [](const Results& r) { return &r; });
  return files;
}

Files matching_files(const Files& side, const Context& wanted) {
  Files matching = on_model(side, wanted);
  if (!matching.empty() && one_of_each_model(matching).size() <= 1) {
    return matching;
  }
  if (one_of_each_model(side).size() > 1) {
    refuse_models(models_text(side), "'" + model_with_details(wanted) + "'");
  }
  return side;
}

std::vector<Match> match_models(const Files& base, const Files& next, bool allow_other_gpu) {
  const Files base_models = one_of_each_model(base);
  const Files next_models = one_of_each_model(next);
  std::vector<Match> matches;
  for (const Results* model : next_models) {
    if (!on_model(base_models, model->context).empty()) {
      matches.push_back({on_model(base, model->context), on_model(next, model->context)});
    }
  }
  if (matches.empty()) {
    if (base_models.size() > 1 || next_models.size() > 1) {
      refuse_models(models_text(base), models_text(next));
    }
    matches.push_back({base, next});
  }
  for (const Match& match : matches) {
    require_all_comparable(match, allow_other_gpu);
  }
  return matches;
}

}  // namespace gpubench
