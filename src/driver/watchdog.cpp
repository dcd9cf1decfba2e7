#include "src/driver/watchdog.hpp"

#include <fmt/format.h>

#include <utility>

namespace gpubench {
namespace {

constexpr double max_silence_s = 120;
constexpr double max_compile_s = 1800;

}  // namespace

void Watchdog::watch(const std::optional<Progress>& progress, double now_s) {
  const double passed_s = now_s - std::exchange(watched_s_, now_s);
  (latest_.may_compile ? compiling_s_ : other_s_) += passed_s;
  // Time at the thermal gate does not count: it has a limit of its own.
  if (case_s_ && latest_.phase != Phase::cooling && latest_.phase != Phase::heating &&
      latest_.phase != Phase::resting) {
    *case_s_ += passed_s;
  }
  if (progress) {
    latest_ = *progress;
    case_s_ = latest_.phase == Phase::setting_up ? 0.0 : case_s_;
    if (!latest_.is_same_step) {
      compiling_s_ = other_s_ = 0;
    }
  }
  if (case_timeout_s_ && case_s_) {
    if (*case_s_ > *case_timeout_s_) {
      throw TimedOut(fmt::format("it was still {} when --case-timeout of {} s ran out", phase(),
                                 *case_timeout_s_));
    }
  } else if (const double limit_s = latest_.may_compile ? max_compile_s : max_silence_s;
             (latest_.may_compile ? compiling_s_ : other_s_) > limit_s) {
    throw TimedOut(
        fmt::format("it made no progress for {} s while {}; if it is only slow, set --case-timeout",
                    limit_s, phase()));
  }
}

}  // namespace gpubench
