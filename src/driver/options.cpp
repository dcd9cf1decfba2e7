#include "src/driver/options.hpp"

#include <algorithm>

#include <gpubench/console.hpp>
#include <gpubench/detail/text.hpp>
#include <gpubench/error.hpp>

#include "src/support/output_file.hpp"

namespace gpubench {
namespace {

void refuse_if(bool contradiction, const char* message) {
  if (contradiction) {
    throw UsageError(message);
  }
}

void require_consistent(const ThermalSettings& thermal) {
  const auto& [mode, min_c, max_c, timeout_s] = thermal;
  refuse_if(mode == ThermalMode::off && (min_c || max_c),
            "--thermal off leaves no gate for --min-gpu-temp or --max-gpu-temp");
  refuse_if(min_c && max_c && *min_c > *max_c, "--min-gpu-temp is above --max-gpu-temp");
}

bool lies_in(const std::string& folder, const std::string& file) {
  std::error_code unreadable;
  const auto relative =
      std::filesystem::relative(std::filesystem::absolute(file, unreadable), folder, unreadable);
  return file != "-" && std::filesystem::is_directory(folder, unreadable) && !relative.empty() &&
         *relative.begin() != "..";
}

}  // namespace

void require_consistent(const RunOptions& options) {
  const Settings& settings = options.settings;
  const Sampling& sampling = settings.sampling;
  const bool has_baseline = !options.baseline_path.empty();
  const bool has_other_build = !options.other_program.empty();
  const bool times = settings.mode == Mode::measure;
  refuse_if(options.is_under_launcher &&
                (options.case_timeout_s || has_other_build || !options.launcher.empty()),
            "--case-timeout, --against and --launcher need worker processes, and under mpirun or "
            "srun there are none; start gpubench by itself, or add --alone");
  require_consistent(settings.thermal);
  refuse_if(
      sampling.iters && (sampling.stop || sampling.noise_percent || sampling.max_time_s),
      "--iters takes exactly that many samples, so it excludes --stop, --noise and --max-time");
  refuse_if(settings.mode == Mode::check_only && !settings.check,
            "--check-only with --no-check would do nothing");
  refuse_if(settings.timer == TimerChoice::graph && !options.selection.cache.empty() &&
                !same_name(trimmed(options.selection.cache), "hot"),
            "--timer graph runs calls back to back, so it cannot time a cold cache; leave out "
            "--cache, or use --timer events");
  refuse_if(!times && settings.energy,
            "--energy needs times, which --check-only and --profile do not take");
  refuse_if(!times && settings.explain,
            "--explain follows the timing, which --check-only and --profile leave out");
  refuse_if((has_baseline || has_other_build) && (!times || options.dry_run),
            "--baseline and --against need times, which --check-only, --profile and --dry-run do "
            "not take");
  refuse_if(has_baseline && has_other_build, "give either --baseline or --against");
  refuse_if(has_other_build && (options.resume || options.in_process),
            "--against alternates fresh workers, so it excludes --resume and --in-process");
  refuse_if(!has_other_build && !options.other_json_path.empty(), "--against-json needs --against");
  refuse_if(options.resume && options.json_path.empty(),
            "--resume needs --json, the file to finish");
  refuse_if(options.resume && options.dry_run, "--resume and --dry-run exclude each other");
  refuse_if(options.in_process && options.case_timeout_s,
            "--case-timeout ends a worker process, and --in-process and --profile use none");
  refuse_if(options.in_process && !options.launcher.empty(),
            "--launcher starts worker processes, and --in-process and --profile use none");
  refuse_if(!options.peer_csv_path.empty() && (!times || options.dry_run),
            "--peer-csv needs times, which --check-only, --profile and --dry-run do not take");
  refuse_if(
      options.has_compare_flags && !has_baseline && !has_other_build,
      "--threshold, --floor, --accept, --strict, --allow-other-gpu and --format need --baseline or "
      "--against");
  refuse_if(lies_in(options.baseline_path, options.json_path),
            "--json is in the --baseline folder, so it would become part of the baseline");
  // The script is not among these: --against may name it, to see the noise.
  refuse_shared_paths({{"--json", options.json_path},
                       {"--csv", options.csv_path},
                       {"--peer-csv", options.peer_csv_path},
                       {"--baseline", options.baseline_path},
                       {"--accept", options.compare.accept_path},
                       {"--against", options.other_program},
                       {"--against-json", options.other_json_path}});
}

// An id gives the state of the cache, and so may --set.
void choose_cache_for_graphs(RunOptions& options) {
  Selection& selection = options.selection;
  const auto sets_cache = [](const std::string& set) {
    const auto halves = split_assignment(set);
    return halves && same_name(halves->first, "cache");
  };
  if (options.settings.timer == TimerChoice::graph && selection.cache.empty() &&
      selection.cases.empty() && std::ranges::none_of(selection.sets, sets_cache)) {
    selection.cache = "hot";
    print_note("--timer graph runs calls back to back, so the cache is hot");
  }
}

}  // namespace gpubench
