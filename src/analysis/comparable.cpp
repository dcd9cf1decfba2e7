#include "src/analysis/comparable.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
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

std::set<std::string> models_of(const Files& files) {
  std::set<std::string> models;
  for (const Results* file : files) {
    models.insert(model_of(file->context));
  }
  models.erase("");
  return models;
}

Files on_model(Files files, const std::string& model) {
  std::erase_if(files, [&](const Results* file) { return differ(model_of(file->context), model); });
  return files;
}

[[noreturn]] void refuse_models(const std::set<std::string>& a, const std::set<std::string>& b) {
  throw UsageError(
      fmt::format("no GPU model is on both sides: one holds '{}', the other '{}'; name one file "
                  "of each and pass --allow-other-gpu to compare them anyway",
                  fmt::join(a, "', '"), fmt::join(b, "', '")));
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
  if (!allow_other_gpu) {
    require_same(backend_of(base) == "host" ? "CPU models" : "GPU models", model_of(base),
                 model_of(next), "pass --allow-other-gpu to do it anyway");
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
  Files matching = on_model(side, model_of(wanted));
  if (!matching.empty() && models_of(matching).size() <= 1) {
    return matching;
  }
  if (models_of(side).size() > 1) {
    refuse_models(models_of(side), {model_of(wanted)});
  }
  return side;
}

std::vector<Match> match_models(const Files& base, const Files& next, bool allow_other_gpu) {
  const std::set<std::string> base_models = models_of(base);
  const std::set<std::string> next_models = models_of(next);
  std::vector<Match> matches;
  for (const std::string& model : next_models) {
    if (std::ranges::any_of(base_models, [&](auto& other) { return same_name(other, model); })) {
      matches.push_back({on_model(base, model), on_model(next, model)});
    }
  }
  if (matches.empty()) {
    if (base_models.size() > 1 || next_models.size() > 1) {
      refuse_models(base_models, next_models);
    }
    matches.push_back({base, next});
  }
  for (const Match& match : matches) {
    require_all_comparable(match, allow_other_gpu);
  }
  return matches;
}

}  // namespace gpubench
