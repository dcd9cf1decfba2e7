#include "src/support/clock.hpp"

#include <chrono>
#include <thread>

namespace gpubench {
namespace {

class SystemClock final : public Clock {
 public:
  double now_s() override { return Seconds(std::chrono::steady_clock::now() - start_).count(); }
  void sleep(double seconds) override { std::this_thread::sleep_for(Seconds(seconds)); }

 private:
  using Seconds = std::chrono::duration<double>;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace

Clock& system_clock() {
  static SystemClock clock;
  return clock;
}

}  // namespace gpubench
