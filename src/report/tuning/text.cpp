#include <fmt/format.h>

#include <algorithm>

#include <gpubench/detail/text.hpp>
#include <gpubench/detail/units.hpp>

#include "src/model/case_id.hpp"
#include "src/report/comparison_words.hpp"
#include "src/report/tuning/output.hpp"

namespace gpubench {
namespace {

std::string gain_text(const Gain& gain) {
  return fmt::format("{} ± {:.2f}%", percent_text(gain.percent), gain.margin_percent);
}

std::string timed_point_text(const TunedPoint& point) {
  return time_text(point.outcome().time_us.value().median) + "  " + point_text(point.point);
}

std::string tried_text(const WorkloadSearch& search) {
  const double size = search.space.size();
  if (search.is_exhausted) {
    const bool is_all = static_cast<double>(search.tried) == size;
    return fmt::format("{} of {:.0f} points{}", search.tried, size,
                       is_all ? "" : "; the others are ruled out or skipped");
  }
  return fmt::format("{} of {:.0f} points ({:.2g}%)", search.tried, size,
                     100 * static_cast<double>(search.tried) / size);
}

std::string labelled(std::string_view label, const std::string& text) {
  return fmt::format("  {:<9}{}\n", label, printable(text));
}

std::string workload_text(const WorkloadChoice& choice, const Context& context) {
  const WorkloadSearch& search = *choice.search;
  std::string text = printable(search.space.workload.id) + "\n";
  if (choice.best == nullptr) {
    const bool was_skipped = choice.failures.empty() && !search.points.empty();
    text += labelled("best", was_skipped ? "none, as every point was skipped: " +
                                               search.points.front().race.reason
                                         : "none: no point is valid");
  } else if (choice.best == choice.start) {
    text += labelled("best", timed_point_text(*choice.best) + ", the default");
    if (choice.gain) {
      text += labelled("no gain", fmt::format("{} at {}", gain_text(*choice.gain),
                                              point_text(choice.winner->point)));
    }
  } else {
    text += labelled("best", timed_point_text(*choice.best));
    if (choice.gain) {
      text += labelled("default", timed_point_text(*choice.start));
      text += labelled("change", gain_text(*choice.gain));
    }
  }
  for (const TunedPoint* tie : choice.ties) {
    text += labelled("ties", point_text(tie->point));
  }
  text += labelled("tried", tried_text(search));
  for (const TunedPoint* failure : choice.failures) {
    const std::string reason = reason_without_rerun(failure->outcome().reason);
    text += labelled("failed", point_text(failure->point) + ": " +
                                   (reason.empty() ? "it missed its target" : reason));
  }
  for (const std::string& warning : choice.warnings) {
    text += labelled("warning", warning);
  }
  return choice.best == nullptr
             ? text
             : text + labelled("rerun", rerun_command(choice.best->race, context));
}

std::string shared_text(const SharedChoice& shared) {
  const CaseSpec& first = shared.group.front().space.workload;
  std::string text = fmt::format("{}/{}, one point for all {} workloads\n", first.suite,
                                 first.benchmark, shared.group.size());
  if (!shared.point) {
    return text + labelled("best", "none: no point that was tried is valid for all");
  }
  text += labelled("best", point_text(*shared.point) + (shared.is_default ? ", the default" : ""));
  if (shared.gain) {
    text += labelled("change", gain_text(*shared.gain) + " in the geometric mean");
  }
  if (shared.worst_workload != nullptr) {
    text += labelled("at worst", fmt::format("{} against the best for {}",
                                             percent_text(shared.worst_loss_percent),
                                             shared.worst_workload->space.workload.id));
  }
  return text;
}

}  // namespace

std::string tuning_text(const Tuning& tuning, const Context& context) {
  std::string text = "Tuned on " + printable(tuning.device) + "\n";
  for (const WorkloadChoice& choice : tuning.workloads) {
    text += "\n" + workload_text(choice, context);
  }
  for (const SharedChoice& shared : tuning.shared) {
    text += "\n" + shared_text(shared);
  }
  return text;
}

}  // namespace gpubench
