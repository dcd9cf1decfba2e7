#include "suites/storage/checkpoint_reporting.hpp"

#include <fmt/format.h>

#include <gpubench/detail/units.hpp>

#include "suites/storage/reporting.hpp"

namespace gpubench::storage {
namespace {

std::string size_text(const CheckpointLayout& layout) {
  return fmt::format("{}{}: {} {} in {} files", layout.model(),
                     layout.scale() > 1 ? fmt::format(", scaled to 1/{}", layout.scale()) : "",
                     count_text(layout.ranks(), "rank writes", "ranks write"),
                     bytes_text(static_cast<double>(layout.total_bytes())), layout.total_files());
}

std::string reading_text(const fs::path& root, const CheckpointRecord& record) {
  if (is_s3(root)) {
    return "by ranges; " + count_text(record.retries, "retry", "retries") + " in all";
  }
  return record.reads_directly ? "with direct I/O" : "after eviction from the page cache";
}

}  // namespace

std::string job_text(const CheckpointJob& job) {
  return fmt::format("{}, {}", size_text(job.layout), count_text(job.count, "time", "times"));
}

std::string checkpoint_summary_text(const CheckpointJob& job, const fs::path& root,
                                    const CheckpointRecord& record) {
  return fmt::format(
      "{1}\nRead back and verified {2}, {3}\n{4}\nCategory: {5}. {6}\n"
      "[METRIC] {0:=<58}\n"
      "[METRIC] Number of Simulated Accelerators: {7}\n"
      "[METRIC] Checkpoint save duration (seconds): {8}\n"
      "[METRIC] Checkpoint save I/O Throughput (GiB/second): {9}\n"
      "[METRIC] Checkpoint load duration (seconds): {10}\n"
      "[METRIC] Checkpoint load I/O Throughput (GiB/second): {11}\n"
      "[METRIC] {0:=<58}\n",
      "", job_text(job), bytes_text(static_cast<double>(record.verified_bytes)),
      reading_text(root, record), rules_note(Rules::v3), job.category, disclaimer,
      job.layout.ranks(), spread_text(record.write_s), spread_text(gib_per_s(job, record.write_s)),
      spread_text(record.read_s), spread_text(gib_per_s(job, record.read_s)));
}

void measure_checkpoints(
    Case& c, const CheckpointJob& job, const fs::path& root,
    const std::function<CheckpointRecord(std::optional<std::int64_t> count)>& run) {
  CheckpointRecord record;
  c.check("bytes, each to be read back as it was written,", [&] {
    const std::int64_t written = job.layout.total_bytes() * std::ssize(record.write_s.values);
    return Findings{.checked = written,
                    .wrong = written - record.verified_bytes,
                    .worst_error = 0,
                    .got = record.verified_bytes,
                    .expected = written};
  });
  c.work({.written = job.layout.total_bytes()});
  c.measure_itself([&](std::optional<std::int64_t> count) {
    record = run(count);
    if (record.wrong) {
      throw WrongResult(*record.wrong);
    }
    std::vector<double> samples_us = record.write_s.values;
    for (double& sample : samples_us) {
      sample *= 1e6;
    }
    return samples_us;
  });
  for (const std::string& note : {describe_location(root), size_text(job.layout),
                                  rules_note(Rules::v3), std::string(disclaimer)}) {
    c.note(note);
  }
  if (!c.call_time()) {
    return;
  }
  // The rate of writing follows from the time, which is judged already.
  c.counter("write", gib_per_s(job, record.write_s).mean(), "GiB/s", Better::neither);
  c.counter("read", gib_per_s(job, record.read_s).mean(), "GiB/s", Better::higher);
  if (is_s3(root)) {
    c.counter("retries", static_cast<double>(record.retries), "", Better::neither);
  }
  c.goal(record.problems.empty());
  for (const std::string& line : problem_lines(record.problems)) {
    c.warn(line);
  }
}

}  // namespace gpubench::storage
