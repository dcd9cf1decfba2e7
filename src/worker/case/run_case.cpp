#include "src/worker/case/run_case.hpp"

#include <fmt/format.h>

#include <gpubench/detail/units.hpp>
#include <gpubench/error.hpp>

#include "src/support/interruption.hpp"
#include "src/worker/case/rates.hpp"
#include "src/worker/case/running_case.hpp"
#include "src/worker/ranks/mpi_ranks.hpp"

namespace gpubench {
namespace {

CaseResult run_body(WorkerContext& context, const Definition& benchmark, const CaseSpec& spec,
                    const ProgressListener& listener) {
  RunningCase running(context, benchmark, spec, listener);
  benchmark.body(running);
  context.device->wait();
  return running.result();
}

CaseResult run_body_retrying_without_memos(WorkerContext& context, const Definition& benchmark,
                                           const CaseSpec& spec, const ProgressListener& listener) {
  const bool earlier_cases_hold_memory = !context.memos.empty();
  try {
    return run_body(context, benchmark, spec, listener);
  } catch (const OutOfMemory&) {
    context.memos.clear();
    // One rank cannot start again without the others.
    if (!earlier_cases_hold_memory || spec.processes) {
      throw;
    }
  }
  return run_body(context, benchmark, spec, listener);
}

}  // namespace

CaseResult run_case(WorkerContext& context, const Definition& benchmark, const CaseSpec& spec,
                    const ProgressListener& listener) {
  try {
    if (const auto unmet_need = benchmark.unmet_need(spec.params, context.machine)) {
      return with_status(spec, Status::skipped, unmet_need->reason_code, unmet_need->reason);
    }
    return run_body_retrying_without_memos(context, benchmark, spec, listener);
  } catch (const CaseEnded& end) {
    return with_status(spec, end.status, end.reason_code, end.reason);
  } catch (const OutOfMemory& shortage) {
    return with_status(
        spec, Status::skipped, "out_of_memory",
        fmt::format("out of memory: needs at least {:.0f} bytes ({}), and {:.0f} ({}) are free",
                    shortage.needed_bytes, bytes_text(shortage.needed_bytes), shortage.free_bytes,
                    bytes_text(shortage.free_bytes)) +
            (shortage.remedy.empty() ? "" : "; " + shortage.remedy));
  } catch (const WrongResult& error) {
    return with_status(spec, Status::failed, "wrong_result", error.what());
  } catch (const StrayWork& error) {
    return with_status(spec, Status::failed, "stray_work", error.what());
  } catch (const TimerRefused& refusal) {
    return with_status(spec, Status::skipped, "timer_refused", refusal.what());
  } catch (const BadSample& error) {
    return with_status(spec, Status::failed, "bad_sample", error.what());
  } catch (const ImpossibleRate& error) {
    return with_status(spec, Status::failed, "impossible_rate", error.what());
  } catch (const DeviceError& error) {
    return with_status(spec, Status::failed, "device_error", error.what());
  } catch (const std::exception& error) {
    return with_status(spec, Status::failed, "exception", error.what());
  } catch (const Interrupted&) {
    throw;
  } catch (const RankFailed&) {
    throw;
  } catch (...) {
    return with_status(spec, Status::failed, "exception",
                       "the body threw something that is no std::exception");
  }
}

}  // namespace gpubench
