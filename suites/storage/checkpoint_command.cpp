#include <fmt/format.h>

#include <gpubench/console.hpp>

#include "suites/storage/checkpoint_reporting.hpp"
#include "suites/storage/commands.hpp"
#include "suites/storage/file_system.hpp"
#include "suites/storage/results_folder.hpp"

namespace gpubench::storage {
namespace {

CheckpointJob job_of(const Arguments& arguments) {
  return {{arguments["--model"].text(), arguments.value_or("--num-processes", 0).integer(),
           arguments.value_or("--scale", 1).integer()},
          arguments.value_or("--checkpoints", CheckpointJob::stock_count).integer(),
          arguments.value_or("--pause", CheckpointJob::stock_pause_s).real()};
}

void print_layout(const CheckpointJob& job) {
  std::string lines = "rank\tbytes\tfile\n";
  for (std::int64_t rank = 0; rank < job.layout.ranks(); ++rank) {
    for (const CheckpointFile& file : job.layout.files_of(rank)) {
      lines += fmt::format("{}\t{}\t{}\n", rank, file.bytes, file.name);
    }
  }
  print_output(lines);
  print_note(job_text(job));
}

// The console comes first, so that a full disk does not cost the figures.
void report_checkpoints(const Arguments& arguments, const CheckpointJob& job, const fs::path& root,
                        const CheckpointRecord& record) {
  if (record.wrong) {
    print_note(*record.wrong);
  } else {
    for (const std::string& line : problem_lines(record.problems)) {
      print_note(line);
    }
    print_output(checkpoint_summary_text(job, root, record));
  }
  if (!arguments.has("--results-dir")) {
    return;
  }
  const fs::path results = results_folder_of(arguments);
  if (!record.wrong) {
    write_checkpoint_summary(results, job, record);
  }
  const Point params{{"model", job.layout.model()}, {"folder", root.string()},
                     {"category", job.category},    {"processes", job.layout.ranks()},
                     {"scale", job.layout.scale()}, {"checkpoints", job.count},
                     {"pause", job.pause_s},        {"hosts", record.hosts}};
  save_result(results / result_among_others, arguments, "storage/checkpoint", params, [&](Case& c) {
    measure_checkpoints(c, job, root, [&](auto /*count*/) { return record; });
  });
}

ExitCode checkpoint_on(const Ranks& processes, const Arguments& arguments, const CheckpointJob& job,
                       const fs::path& root) {
  Progress progress(progress_on_root(processes));
  const std::unique_ptr<Store> store = open_store_on_each(processes, root, progress);
  if (processes.is_first()) {
    if (arguments.has("--results-dir")) {
      refuse_earlier_run(results_folder_of(arguments));
      make_writable_folder(results_folder_of(arguments));
    }
    store->require_writable();
    print_note(describe_location(root));
  }
  const CheckpointRecord record = run_checkpoints(job, *store, processes, progress);
  if (arguments.has("--keep")) {
    store->cleanup().keep_files();
  }
  if (processes.is_first()) {
    report_checkpoints(arguments, job, root, record);
    if (arguments.has("--keep")) {
      print_note("the checkpoints are kept in " + record.folder.string());
    }
  }
  const bool is_clean = store->cleanup().finish(progress);
  processes.barrier();
  if (!is_clean) {
    return ExitCode::machine;
  }
  const bool passes = !record.wrong && record.problems.empty();
  return passes || !processes.is_first() ? ExitCode::done : ExitCode::verdict;
}

ExitCode checkpoint(const Arguments& arguments) {
  const CheckpointJob job = job_of(arguments);
  if (arguments.has("--dry-run")) {
    print_layout(job);
    return ExitCode::done;
  }
  if (!arguments.has("--checkpoint-folder")) {
    throw UsageError("--checkpoint-folder is required, except with --dry-run");
  }
  const fs::path root = location_of(arguments["--checkpoint-folder"].text());
  return on_hosts(hosts_of(arguments, job.layout.ranks()), arguments, [&](const Ranks& processes) {
    return checkpoint_on(processes, arguments, job, root);
  });
}

}  // namespace

Subcommand checkpoint_command() {
  using enum Flag::Use;
  using enum Value::Kind;
  return {
      "checkpoint",
      "Write Llama 3 checkpoints, and read them back",
      {hosts_flag(),
       {"-m,--model",
        "Whose checkpoints",
        required,
        text,
        {.choices = checkpoint_models, .aliases = checkpoint_model_aliases}},
       {"-f,--checkpoint-folder", "Or s3://bucket/prefix; they go into a new subfolder"},
       {"-r,--results-dir", "A folder that holds no earlier run"},
       {"-n,--num-processes",
        "The model's ranks, over all hosts (8, 64, 512 or 1024, by the model)",
        optional,
        integer,
        {1, max_checkpoint_ranks}},
       {"--scale", "Divide each file's size by this (1)", optional, integer, {1, 0x1p48}},
       {"--checkpoints",
        "How many to write and read (10)",
        optional,
        integer,
        {1, CheckpointJob::max_count}},
       {"--pause", "Seconds before each write and read (5)", optional, real, {0, 3600}},
       {"--keep", "Leave the files of a run that ends", without_value},
       {"--dry-run", "List each rank's files and their sizes, and write nothing", without_value}},
      checkpoint,
      "gpubench storage checkpoint -m llama3-8b -f /mnt/data -r results"};
}

}  // namespace gpubench::storage
