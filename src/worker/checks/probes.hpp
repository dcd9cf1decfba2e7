// Calls that find out whether a body profits from the call before. None is checked or timed for the
// record.
#pragma once

#include "src/protocol/progress.hpp"
#include "src/worker/checks/result_checker.hpp"

namespace gpubench {

// Times one cold call after the given preparation.
using ColdCallTimer = std::function<double(const std::function<void()>& prepare)>;

// Makes the body's very first call on other values of its inputs. What that call caches is then
// wrong for the checked calls, while what the set-up has derived from the inputs is still right.
void make_first_call_on_other_inputs(ResultChecker& checker, const ProgressListener& listener);

// The same for a body that must make its first call before it can declare its checks.
void call_on_other_inputs(ResultChecker& checker, const ProgressListener& listener);

// Finds a cache that later calls have filled. `steady_digest` is that of the real inputs' result,
// and `usual_us` their time. Throws WrongResult.
void check_for_late_cache(ResultChecker& checker, std::optional<std::uint64_t> steady_digest,
                          double usual_us, const ColdCallTimer& time_us,
                          const ProgressListener& listener);

// Whether the call is quicker on outputs that are right already than on poisoned ones.
bool profits_from_right_output(const ResultChecker& checker, const ColdCallTimer& time_us);

}  // namespace gpubench
