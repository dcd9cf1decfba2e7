#include <cstring>

#include "suites/jacobi/stream.hpp"

#if defined(GPUBENCH_COMPILES_KERNELS)
#include <gpubench/gpu/runtime.hpp>
#endif

namespace gpubench::jacobi {

#if defined(GPUBENCH_COMPILES_KERNELS)
namespace {

using EventHandle = GPUBENCH_API(Event_t);
using GraphHandle = GPUBENCH_API(GraphExec_t);

// Destroying fails only after a fault, which is reported where it is first seen.
template <class Handle>
std::shared_ptr<void> owning(Handle handle, gpu::Status (*destroy)(Handle)) {
  return {handle, [destroy](Handle held) { static_cast<void>(destroy(held)); }};
}

int current_gpu() {
  int index = 0;
  gpu::check(GPUBENCH_API(GetDevice)(&index), "asking for the current GPU");
  return index;
}

}  // namespace

DeviceGuard::DeviceGuard(int gpu) {
  if (gpu != no_gpu && gpu != current_gpu()) {
    previous_ = current_gpu();
    gpu::check(GPUBENCH_API(SetDevice)(gpu), "turning to another GPU");
  }
}

DeviceGuard::~DeviceGuard() {
  if (previous_ != no_gpu) {
    static_cast<void>(GPUBENCH_API(SetDevice)(previous_));
  }
}

std::shared_ptr<void> enable_peer_access(int other_gpu) {
  const int this_gpu = current_gpu();
  int is_possible = 0;
  gpu::check(GPUBENCH_API(DeviceCanAccessPeer)(&is_possible, this_gpu, other_gpu),
             "asking for peer access");
  if (is_possible == 0) {
    return nullptr;
  }
  const gpu::Status status = GPUBENCH_API(DeviceEnablePeerAccess)(other_gpu, 0);
  if (status == GPUBENCH_API(ErrorPeerAccessAlreadyEnabled)) {
    static_cast<void>(GPUBENCH_API(GetLastError)());
    return std::make_shared<int>(this_gpu);  // a library has enabled it, and still needs it
  }
  gpu::check(status, "enabling peer access");
  return std::shared_ptr<int>(new int(this_gpu), [other_gpu](const int* from) {
    const std::unique_ptr<const int> owned(from);
    int previous = 0;
    static_cast<void>(GPUBENCH_API(GetDevice)(&previous));
    static_cast<void>(GPUBENCH_API(SetDevice)(*from));
    static_cast<void>(GPUBENCH_API(DeviceDisablePeerAccess)(other_gpu));
    static_cast<void>(GPUBENCH_API(SetDevice)(previous));
  });
}

std::string pci_address(int gpu) {
  return gpu::pci_address(gpu);
}

Event::Event(int gpu) {
  if (gpu != no_gpu) {
    const DeviceGuard current(gpu);
    EventHandle event = nullptr;
    gpu::check(GPUBENCH_API(EventCreateWithFlags)(&event, GPUBENCH_API(EventDisableTiming)),
               "making an event");
    owner_ = owning(event, GPUBENCH_API(EventDestroy));
  }
}

DeviceStream::DeviceStream(int gpu, Priority priority) : join_event_(gpu) {
  if (gpu != no_gpu) {
    int low = 0;
    int high = 0;
    Stream made = nullptr;
    gpu::check(GPUBENCH_API(DeviceGetStreamPriorityRange)(&low, &high), "asking for priorities");
    gpu::check(GPUBENCH_API(StreamCreateWithPriority)(&made, GPUBENCH_API(StreamNonBlocking),
                                                      priority == Priority::high ? high : low),
               "making a stream");
    owner_ = owning(made, GPUBENCH_API(StreamDestroy));
  }
}

void DeviceStream::copy(void* to, const void* from, std::size_t bytes) const {
  if (!owner_) {
    std::memcpy(to, from, bytes);
    return;
  }
  gpu::check(GPUBENCH_API(MemcpyAsync)(to, from, bytes, GPUBENCH_API(MemcpyDefault), handle()),
             "copying");
}

void DeviceStream::record(const Event& event) const {
  if (owner_) {
    gpu::check(GPUBENCH_API(EventRecord)(static_cast<EventHandle>(event.owner_.get()), handle()),
               "recording an event");
  }
}

void DeviceStream::wait_for(const Event& event) const {
  if (owner_) {
    gpu::check(
        GPUBENCH_API(StreamWaitEvent)(handle(), static_cast<EventHandle>(event.owner_.get()), 0),
        "ordering two streams");
  }
}

void DeviceStream::synchronize() const {
  if (owner_) {
    gpu::check(GPUBENCH_API(StreamSynchronize)(handle()), "running the solver");
  }
}

Graph DeviceStream::capture(const std::function<void()>& work) const {
  // Thread-local, so that the threads of a library may go on with their own calls.
  gpu::check(GPUBENCH_API(StreamBeginCapture)(handle(), GPUBENCH_API(StreamCaptureModeThreadLocal)),
             "capturing a graph");
  GPUBENCH_API(Graph_t) captured = nullptr;
  try {
    work();
  } catch (...) {
    static_cast<void>(GPUBENCH_API(StreamEndCapture)(handle(), &captured));
    throw;
  }
  gpu::check(GPUBENCH_API(StreamEndCapture)(handle(), &captured), "capturing a graph");
  const auto owned = owning(captured, GPUBENCH_API(GraphDestroy));
  GraphHandle ready = nullptr;
  gpu::check(GPUBENCH_API(GraphInstantiateWithFlags)(
                 &ready, captured, GPUBENCH_API(GraphInstantiateFlagUseNodePriority)),
             "instantiating a graph");
  Graph graph;
  graph.owner_ = owning(ready, GPUBENCH_API(GraphExecDestroy));
  gpu::check(GPUBENCH_API(GraphUpload)(ready, handle()), "uploading a graph");
  return graph;
}

void DeviceStream::launch(const Graph& graph) const {
  gpu::check(GPUBENCH_API(GraphLaunch)(static_cast<GraphHandle>(graph.owner_.get()), handle()),
             "launching a graph");
}
#else
DeviceGuard::DeviceGuard(int /*gpu*/) {}
DeviceGuard::~DeviceGuard() = default;
std::shared_ptr<void> enable_peer_access(int /*other_gpu*/) {
  return nullptr;
}
std::string pci_address(int /*gpu*/) {
  return "";
}
Event::Event(int /*gpu*/) {}
DeviceStream::DeviceStream(int gpu, Priority /*priority*/) : join_event_(gpu) {}
void DeviceStream::copy(void* to, const void* from, std::size_t bytes) const {
  std::memcpy(to, from, bytes);
}
void DeviceStream::record(const Event& /*event*/) const {}
void DeviceStream::wait_for(const Event& /*event*/) const {}
void DeviceStream::synchronize() const {}
Graph DeviceStream::capture(const std::function<void()>& /*work*/) const {
  throw std::logic_error("graphs need a GPU");
}
void DeviceStream::launch(const Graph& /*graph*/) const {}
#endif

void DeviceStream::wait_for(const DeviceStream& other) const {
  other.record(other.join_event_);
  wait_for(other.join_event_);
}

}  // namespace gpubench::jacobi
