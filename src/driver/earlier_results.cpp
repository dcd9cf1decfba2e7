#include "src/driver/earlier_results.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>

#include <gpubench/error.hpp>

#include "src/analysis/comparable.hpp"
#include "src/io/json_input.hpp"

namespace gpubench {
namespace {

std::string setting_text(const Context& context, const std::string& name) {
  const auto setting = context.settings.find(name);
  return setting == context.settings.end() ? "unset" : setting->second.spelled();
}

std::string shard_text(const Context& context) {
  return context.shard ? fmt::format("{}/{}", context.shard->index, context.shard->count) : "none";
}

std::string difference(const Context& earlier, const Context& now) {
  if (earlier.build != now.build) {
    return earlier.script.empty()
               ? "another build of gpubench"
               : fmt::format("another version of {}, or of what it imports", earlier.script);
  }
  if (model_of(earlier) != model_of(now) || !is_same_model(earlier, now)) {
    return fmt::format("another device ({}, now {})", model_with_details(earlier),
                       model_with_details(now));
  }
  if (earlier.plan != now.plan) {
    // With the same flags for selecting, it is a search along other axes, or a run and a search.
    return earlier.selection == now.selection
               ? fmt::format("another command ({})", fmt::join(earlier.command, " "))
               : fmt::format("another selection ({})", fmt::join(earlier.selection, " "));
  }
  if (shard_text(earlier) != shard_text(now)) {
    return fmt::format("another shard ({}, now {})", shard_text(earlier), shard_text(now));
  }
  for (const Context* context : {&earlier, &now}) {
    for (const auto& [name, value] : context->settings) {
      if (setting_text(earlier, name) != setting_text(now, name)) {
        return fmt::format("other settings ({} was {}, now {})", name, setting_text(earlier, name),
                           setting_text(now, name));
      }
    }
  }
  return "";
}

}  // namespace

void require_resumable(const Results& earlier, const Context& now) {
  if (const std::string what = difference(earlier.context, now); !what.empty()) {
    throw UsageError(
        fmt::format("cannot resume {}: it was made with {}; repeat its command, or "
                    "leave out --resume to start afresh",
                    earlier.source, what));
  }
}

void require_no_results_in(const std::string& path) {
  std::error_code unreadable;
  if (path == "-" || !std::filesystem::is_regular_file(path, unreadable)) {
    return;
  }
  // The reason code of a planned case, as JSON or CSV has it, or the mark of an empty plan.
  const std::string text = read_input_file(path);
  const auto holds = [&](const char* mark) { return text.find(mark) != std::string::npos; };
  if (!text.empty() && !holds("\"dry_run\": true") && !holds(",dry_run,")) {
    throw UsageError(fmt::format(
        "{} holds results, and a dry run does not replace those; name another file", path));
  }
}

}  // namespace gpubench
