#include "src/report/comparison_words.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include <gpubench/detail/units.hpp>

namespace gpubench {
namespace {

std::string interval_text(const Change& change) {
  if (!change.margin_us) {
    return "no spread";
  }
  const double margin = change.percent_of_base(*change.margin_us);
  return percent_text(change.percent() - margin) + " to " + percent_text(change.percent() + margin);
}

std::string bandwidth_text(const ComparedCase& compared) {
  if (!compared.base_gb_per_s || !compared.new_gb_per_s) {
    return "";
  }
  return figure_text(*compared.base_gb_per_s) + " → " + figure_text(*compared.new_gb_per_s);
}

}  // namespace

std::string percent_text(double percent) {
  return fmt::format("{:+.2f}%", percent);
}

std::vector<Column> comparison_columns() {
  return {{"verdict"},
          {"change", Align::right},
          {"interval", Align::right},
          {"base", Align::right},
          {"new", Align::right},
          {"GB/s", Align::right},
          {"case"}};
}

std::vector<std::string> comparison_cells(const ComparedCase& compared) {
  const std::optional<Change>& change = compared.change;
  return {std::string(name_of(compared.verdict)),
          change ? percent_text(change->percent()) : "",
          change ? interval_text(*change) : "",
          change ? time_text(change->base_us) : "",
          change ? time_text(change->new_us) : "",
          bandwidth_text(compared),
          case_name(compared)};
}

std::string case_name(const ComparedCase& compared) {
  return compared.device.empty() ? compared.id : compared.id + " on " + compared.device;
}

std::string finding_line(const ComparedCase& compared) {
  std::string line(name_of(compared.verdict));
  if (const auto& change = compared.change) {
    line +=
        fmt::format(": {} ({}), {} → {}", percent_text(change->percent()), interval_text(*change),
                    time_text(change->base_us), time_text(change->new_us));
  }
  return compared.reason.empty() ? line : line + ": " + compared.reason;
}

std::string metric_line(const MetricChange& metric) {
  return fmt::format("{} {} → {}{}{} ({}{})", metric.name, figure_text(metric.base),
                     figure_text(metric.next), metric.unit.empty() ? "" : " ", metric.unit,
                     percent_text(metric.percent()), metric.is_judged ? "" : ", not judged");
}

std::vector<std::string> metric_lines(const Comparison& comparison) {
  std::vector<std::string> lines;
  for (const ComparedCase& compared : comparison.cases) {
    std::vector<std::string> metrics;
    std::ranges::transform(compared.metrics, std::back_inserter(metrics), metric_line);
    if (!metrics.empty()) {
      lines.push_back(fmt::format("{}: {}", case_name(compared), fmt::join(metrics, "; ")));
    }
  }
  return lines;
}

std::vector<std::string> kernel_lines(const ComparedCase& compared) {
  std::vector<std::string> lines;
  const std::string* kernel = nullptr;
  for (const KernelChange& change : compared.kernel_changes) {
    if (kernel != nullptr && *kernel == change.kernel) {
      lines.back() += ", ";
    } else {
      lines.push_back("kernel " + change.kernel + ": ");
    }
    kernel = &change.kernel;
    lines.back() += fmt::format("{} {} → {}", change.fact, change.base, change.next);
  }
  return lines;
}

std::string suite_line(const SuiteMean& mean) {
  return fmt::format("{}: {} (geometric mean of {} case{})", mean.suite,
                     percent_text(mean.change_percent), mean.cases, mean.cases == 1 ? "" : "s");
}

std::string difference_line(const Difference& difference) {
  const auto shown = [](const std::string& value) { return value.empty() ? "(none)" : value; };
  return fmt::format("{}: {} → {}", difference.what, shown(difference.base),
                     shown(difference.next));
}

std::string outcome_line(const Comparison& comparison) {
  std::vector<std::string> counts;
  for (std::size_t index = 0; index < names_of(Verdict{}).size(); ++index) {
    const auto verdict = static_cast<Verdict>(index);
    if (const std::int64_t count = comparison.count(verdict); count > 0) {
      counts.push_back(fmt::format("{} {}", count, name_of(verdict)));
    }
  }
  const CompareOptions& options = comparison.options;
  return fmt::format(
      "{}: {}{} (threshold {}%{}, floor {} µs{}{})",
      comparison.exit_code() == ExitCode::done ? "PASS" : "FAIL", fmt::join(counts, ", "),
      comparison.problems.empty() ? "" : "; the results are incomplete", options.threshold_percent,
      options.pattern_thresholds.empty() ? "" : " or by pattern", comparison.floor_us,
      options.paired ? ", paired" : "", options.strict ? ", strict" : "");
}

}  // namespace gpubench
