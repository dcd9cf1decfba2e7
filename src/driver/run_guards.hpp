// What a run makes sure of before it measures, so that it neither loses results nor passes a gate
// by mistake.
#pragma once

#include "src/analysis/comparable.hpp"
#include "src/driver/options.hpp"
#include "src/driver/recorder.hpp"
#include "src/driver/worker_client.hpp"

namespace gpubench {

// These four throw UsageError.
void refuse_to_lose_results(const RunOptions& options);
void refuse_to_overwrite_baseline(const RunOptions& options, const Files& baseline);
void refuse_to_use_companions(const RunOptions& options, const Files& baseline,
                              const Recorder& recorder);
// `other_ids` are those of the baseline or of the other build.
void require_patterns_to_match(const RunOptions& options, WorkerClient& worker,
                               std::vector<std::string> other_ids);

// Throws MachineError if --device auto has fallen back on the CPU, in a gate that may be meant for
// a GPU.
void refuse_gate_without_gpu(const RunOptions& options, const Context& context,
                             const Files& baseline);

}  // namespace gpubench
