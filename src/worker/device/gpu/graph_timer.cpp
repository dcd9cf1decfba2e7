#include "src/worker/device/gpu/graph_timer.hpp"

#include <algorithm>
#include <array>

#include "src/worker/device/gpu/event_timer.hpp"
#include "src/worker/device/gpu/small_kernels.hpp"
#include "src/worker/device/host_timer.hpp"

namespace gpubench::gpu {
namespace {

using Graph = std::shared_ptr<std::remove_pointer_t<GPUBENCH_API(Graph_t)>>;
using GraphExec = std::shared_ptr<std::remove_pointer_t<GPUBENCH_API(GraphExec_t)>>;

// Once a process has used a second stream, every launch in a graph takes longer: 0.18 µs on an
// H100. Doing so here makes a case's time the same whatever ran before it.
void use_other_streams() {
  std::array<Stream, 8> streams{};
  for (Stream& stream : streams) {
    check(GPUBENCH_API(StreamCreateWithFlags)(&stream, GPUBENCH_API(StreamNonBlocking)),
          "creating a stream");
    launch_empty(stream);
  }
  for (Stream stream : streams) {
    check(GPUBENCH_API(StreamSynchronize)(stream), "waiting for a stream");
    check(GPUBENCH_API(StreamDestroy)(stream), "destroying a stream");
  }
}

// Few values, far apart: the graph's own launch is spread over the calls, so their number must not
// vary from run to run.
std::int64_t calls_per_graph(Device& device, const TimedWork& work) {
  HostTimer timer(device, work);
  const double call_us = std::min(timer.sample_us(0), timer.sample_us(0));
  const std::int64_t calls = call_us < 100 ? 200 : (call_us < 2000 ? 20 : 1);
  return (calls + work.turns - 1) / work.turns * work.turns;
}

class GraphTimer final : public DeviceTimer {
 public:
  GraphTimer(Device& device, Blocker& blocker, TimedWork work)
      : device_(device),
        work_(std::move(work)),
        calls_(calls_per_graph(device, work_)),
        events_(device, &blocker, graph_work(), 0) {
    use_other_streams();
  }

  double sample_us(std::int64_t number) override {
    try {
      return events_.sample_us(number) / static_cast<double>(calls_);
    } catch (const BlockerExpired&) {
      throw TimerRefused(
          "--timer graph: the graph cannot be queued ahead of time, as launches are synchronous or "
          "too many; use --timer events");
    }
  }

  double step_us() const override { return 0.001; }

 private:
  Stream stream() const { return device_.place().stream; }

  TimedWork graph_work() {
    return {.prepare = [this](std::int64_t number) { prepare(number); },
            .call =
                [this] {
                  check(GPUBENCH_API(GraphLaunch)(executable_.get(), stream()),
                        "launching a graph");
                },
            .cold = false};
  }

  // Captured anew for each sample, as a replay would repeat whatever the host passed the last time.
  void prepare(std::int64_t number) {
    work_.prepare(number);
    const Graph graph = capture(number);
    GPUBENCH_API(GraphExec_t) made = nullptr;
    check(GPUBENCH_API(GraphInstantiateWithFlags)(&made, graph.get(), 0), "building a graph");
    executable_.reset(made,
                      [](auto* held) { static_cast<void>(GPUBENCH_API(GraphExecDestroy)(held)); });
    check(GPUBENCH_API(GraphUpload)(made, stream()), "uploading a graph");
    device_.wait();
  }

  Graph capture(std::int64_t number) {
    check(GPUBENCH_API(StreamBeginCapture)(stream(), GPUBENCH_API(StreamCaptureModeGlobal)),
          "capturing a graph");
    bool has_thrown = false;
    try {
      for (std::int64_t call = 1; call <= calls_; ++call) {
        work_.select_turn((number + call) % work_.turns);
        work_.call();
      }
    } catch (const std::exception&) {
      has_thrown = true;  // outside a capture, the same call has worked
    }
    GPUBENCH_API(Graph_t) captured = nullptr;
    const Status status = GPUBENCH_API(StreamEndCapture)(stream(), &captured);
    Graph graph(captured, [](auto* held) {
      static_cast<void>(held == nullptr ? Status{} : GPUBENCH_API(GraphDestroy)(held));
    });
    std::size_t nodes = 0;
    if (GPUBENCH_API(GetLastError)() != GPUBENCH_API(Success) || has_thrown ||
        status != GPUBENCH_API(Success) ||
        GPUBENCH_API(GraphGetNodes)(captured, nullptr, &nodes) != GPUBENCH_API(Success) ||
        static_cast<std::int64_t>(nodes) < calls_) {
      throw TimerRefused(
          "--timer graph: the call cannot be captured; it must queue all of its work on the stream "
          "that measure() passes, and neither wait nor allocate");
    }
    return graph;
  }

  Device& device_;
  TimedWork work_;
  std::int64_t calls_;
  EventTimer events_;
  GraphExec executable_;
};

}  // namespace

std::unique_ptr<DeviceTimer> make_graph_timer(Device& device, Blocker& blocker,
                                              const TimedWork& work) {
  return std::make_unique<GraphTimer>(device, blocker, work);
}

}  // namespace gpubench::gpu
