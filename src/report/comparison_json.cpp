#include "src/io/codec.hpp"
#include "src/report/comparison_output.hpp"

namespace gpubench {
namespace {

JsonOut case_object(const ComparedCase& compared) {
  JsonOut object{
      {"id", compared.id}, {"verdict", name_of(compared.verdict)}, {"change_percent", nullptr}};
  const auto add = [&](const char* key, const auto& value) {
    if (!codec::is_empty(value)) {
      object[key] = encode(value);
    }
  };
  if (const auto& change = compared.change) {
    add("change_percent", change->percent());
    if (change->margin_us) {
      add("change_low_percent", change->percent() - change->percent_of_base(*change->margin_us));
      add("change_high_percent", change->percent() + change->percent_of_base(*change->margin_us));
    }
    add("base_us", change->base_us);
    add("new_us", change->new_us);
  }
  add("base_gb_per_s", compared.base_gb_per_s);
  add("new_gb_per_s", compared.new_gb_per_s);
  add("threshold_percent", compared.threshold_percent);
  for (const MetricChange& metric : compared.metrics) {
    object["metrics"].push_back({{"name", metric.name},
                                 {"unit", metric.unit},
                                 {"base", metric.base},
                                 {"new", metric.next},
                                 {"judged", metric.is_judged},
                                 {"worse", metric.is_worse}});
  }
  for (const auto& [kernel, fact, base, next] : compared.kernel_changes) {
    object["kernel_changes"].push_back(
        {{"kernel", kernel}, {"fact", fact}, {"base", base}, {"new", next}});
  }
  add("device", compared.device);
  add("reason", compared.reason);
  add("rerun", compared.rerun);
  return object;
}

JsonOut summary_object(const Comparison& comparison) {
  JsonOut summary{{"passed", comparison.exit_code() == ExitCode::done},
                  {"threshold_percent", comparison.options.threshold_percent},
                  {"floor_us", comparison.floor_us},
                  {"strict", comparison.options.strict},
                  {"paired", comparison.options.paired},
                  {"problems", comparison.problems},
                  {"notes", comparison.notes},
                  {"suites", JsonOut::array()},
                  {"differences", JsonOut::array()}};
  for (std::size_t index = 0; index < names_of(Verdict{}).size(); ++index) {
    const auto verdict = static_cast<Verdict>(index);
    if (verdict != Verdict::accepted || !comparison.options.accept_path.empty()) {
      summary["counts"][std::string(name_of(verdict))] = comparison.count(verdict);
    }
  }
  for (const auto& [suite, cases, change_percent] : comparison.suites) {
    summary["suites"].push_back(
        {{"suite", suite}, {"cases", cases}, {"geomean_change_percent", change_percent}});
  }
  for (const auto& [what, base, next] : comparison.differences) {
    summary["differences"].push_back({{"what", what}, {"base", base}, {"new", next}});
  }
  summary["cases"] = JsonOut::array();
  return summary;
}

}  // namespace

std::string comparison_json(const Comparison& comparison) {
  return json_with_lines(summary_object(comparison), comparison.cases, case_object);
}

}  // namespace gpubench
