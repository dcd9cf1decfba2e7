// Energy per call, from calls that run back to back. The figure is the whole card's, idle draw
// included.
#include <algorithm>
#include <future>

#include "src/worker/case/counters.hpp"
#include "src/worker/collectors/collectors.hpp"

namespace gpubench {
namespace {

constexpr double settling_s = 0.25;
constexpr double loop_s = 1;
constexpr double max_tick_s = 1;

struct Tick {
  double joules;
  double time_s;
};

// The counter moves only every 20 to 100 ms, so both ends of the loop wait for it to move.
std::optional<Tick> next_tick(Sensors& sensors, Clock& clock) {
  const std::optional<double> before = sensors.energy_j();
  const double give_up_s = clock.now_s() + max_tick_s;
  while (before && clock.now_s() < give_up_s) {
    if (const auto joules = sensors.energy_j(); joules > before) {
      return Tick{*joules, clock.now_s()};
    }
  }
  return std::nullopt;
}

std::optional<double> mean_watts(Sensors& sensors, Clock& clock) {
  clock.sleep(settling_s);
  const auto first = next_tick(sensors, clock);
  clock.sleep(loop_s);
  const auto last = next_tick(sensors, clock);
  if (!first || !last) {
    return std::nullopt;
  }
  return (last->joules - first->joules) / (last->time_s - first->time_s);
}

}  // namespace

void collect_energy(TimedCall& call, CaseResult& result) {
  if (call.ranks() != nullptr) {
    return;
  }
  Clock& clock = call.context.clock;
  // A reading takes milliseconds, for which this thread would leave the card idle.
  auto watts =
      std::async(std::launch::async, [&] { return mean_watts(call.device().sensors(), clock); });
  const auto calls_per_round =
      static_cast<std::int64_t>(std::max(1.0, 5000 / std::max(result.time_us->median, 1.0)));
  const double start_s = clock.now_s();
  std::int64_t calls = 0;
  do {
    call.listener({.phase = Phase::measuring_energy});
    for (const std::int64_t end = calls + calls_per_round; calls < end; ++calls) {
      call.work.prepare(calls);
      call.work.call();
    }
    call.device().wait();
  } while (watts.wait_for(std::chrono::seconds(0)) != std::future_status::ready);
  call.sample_checker.note_many_unchecked_calls();
  const double seconds_per_call = (clock.now_s() - start_s) / static_cast<double>(calls);
  if (const std::optional<double> power_w = watts.get()) {
    set_counter(result, "energy", *power_w * seconds_per_call, "J", Better::lower);
    set_counter(result, "power", *power_w, "W", Better::neither);
  } else {
    result.warnings.emplace_back("the card's energy counter did not advance");
  }
}

}  // namespace gpubench
