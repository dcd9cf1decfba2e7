// A training step that sorts the ids during the forward pass. The sort waits on latency and leaves
// DRAM idle, and the forward pass waits on DRAM, so each takes little from the other.
#include <memory>
#include <optional>

#include <gpubench/gpu/runtime.hpp>

#include "kernels/tbe/overlap.hpp"
#include "kernels/tbe/tbe.hpp"

namespace gpubench::tbe {
namespace {

// Its blocks go first, so that a short kernel is not held up until a long one has ended.
class SideStream {
 public:
  SideStream() {
    int low = 0;
    int high = 0;
    Stream stream = nullptr;
    gpu::check(GPUBENCH_API(DeviceGetStreamPriorityRange)(&low, &high), "asking for priorities");
    gpu::check(
        GPUBENCH_API(StreamCreateWithPriority)(&stream, GPUBENCH_API(StreamNonBlocking), high),
        "making a stream");
    stream_.reset(stream);
    Event event = nullptr;
    gpu::check(GPUBENCH_API(EventCreateWithFlags)(&event, GPUBENCH_API(EventDisableTiming)),
               "making an event");
    event_.reset(event);
  }

  Stream fork_from(Stream main) const {
    order(main, stream_.get());
    return stream_.get();
  }

  void join(Stream main) const { order(stream_.get(), main); }

 private:
  using Event = GPUBENCH_API(Event_t);

  struct Destroy {
    void operator()(Stream stream) const { static_cast<void>(GPUBENCH_API(StreamDestroy)(stream)); }
    void operator()(Event event) const { static_cast<void>(GPUBENCH_API(EventDestroy)(event)); }
  };

  void order(Stream first, Stream second) const {
    gpu::check(GPUBENCH_API(EventRecord)(event_.get(), first), "recording an event");
    gpu::check(GPUBENCH_API(StreamWaitEvent)(second, event_.get(), 0), "ordering two streams");
  }

  std::unique_ptr<std::remove_pointer_t<Stream>, Destroy> stream_;
  std::unique_ptr<std::remove_pointer_t<Event>, Destroy> event_;
};

}  // namespace

struct TunedStep::State {
  Tables tables;
  void* scratch;
  SideStream side;
  Request request;
  std::optional<Workspace> workspace;  // with the request's sorted ids, if it has any
};

TunedStep::TunedStep(const Tables& tables, void* scratch) : state_(new State{tables, scratch}) {}

TunedStep::~TunedStep() = default;

void TunedStep::forward(const Request& request, Elements output, Stream stream) {
  const Tables& tables = state_->tables;
  state_->request = request;
  state_->workspace.reset();
  if (request.id_count == 0) {
    forward_tuned(tables, request, output, stream);
    return;
  }
  Workspace& workspace = state_->workspace.emplace(tables, request.id_count, state_->scratch);
  if (can_sort_beside_next_kernel(request.id_count)) {
    list_keys(tables, request, {}, workspace, stream);
    sort_beside_next_kernel(tables, request.id_count, workspace, stream);
    forward_beside_previous_kernel(tables, request, output, stream);
  } else {
    const Stream side = state_->side.fork_from(stream);
    list_keys(tables, request, {}, workspace, side);
    sort_by_library(tables, request.id_count, workspace, side);
    forward_tuned(tables, request, output, stream);
    state_->side.join(stream);
  }
}

void TunedStep::backward(Elements gradient, const Optimizer& optimizer, Stream stream) {
  if (state_->workspace) {
    if (uses_bag_squares(optimizer)) {
      sum_bag_squares(state_->tables, state_->request, gradient, *state_->workspace, stream);
    }
    update_sorted(state_->tables, state_->request, gradient, optimizer, *state_->workspace, stream);
  }
}

}  // namespace gpubench::tbe
