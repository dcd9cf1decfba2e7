// The transports within one process, which reach a neighbour's memory directly.
#include "suites/jacobi/transport.hpp"

namespace gpubench::jacobi {
namespace {

// The events by which neighbours learn that an edge has arrived.
// There is a set for each grid, so that none is recorded again before its waiter has seen it.
class HaloEvents {
 public:
  explicit HaloEvents(const Ring& ring) {
    for (const Subdomain& local : ring.subdomains) {
      for (std::vector<PerDirection<Event>>& of_grid : events_) {
        of_grid.push_back({Event(local.gpu()), Event(local.gpu())});
      }
    }
  }

  const Event& sent(const Subdomain& local, int grid, Direction direction) const {
    return events_.at(grid)[local.rank()][direction];
  }
  const Event& arrived(const Subdomain& local, int grid, Direction direction) const {
    return events_.at(grid)[local.neighbour(opposite(direction))][direction];
  }

 private:
  std::array<std::vector<PerDirection<Event>>, 2> events_;
};

}  // namespace

// One kernel, which also writes both periodic halos.
Transport single_gpu(const Ring& /*ring*/) {
  return [](const Subdomain& local, const Step& step) {
    local.sweep(step, local.all(), local.compute_stream(),
                {local.receive_buffer(step.out(), Direction::up),
                 local.receive_buffer(step.out(), Direction::down)});
  };
}

// Sweep, then push both edges into the neighbours' halos by copies on two more streams.
Transport copies(const Ring& ring) {
  return [&ring, events = HaloEvents(ring)](const Subdomain& local, const Step& step) {
    for (const Direction direction : directions) {
      local.compute_stream().wait_for(events.arrived(local, step.in, direction));
    }
    local.sweep(step, local.all(), local.compute_stream());
    for (const Direction direction : directions) {
      const DeviceStream& stream = local.edge_stream(direction);
      stream.wait_for(local.compute_stream());
      stream.copy(ring.neighbour(local, direction).receive_buffer(step.out(), direction),
                  local.send_buffer(step.out(), direction), local.layout().halo_bytes());
      stream.record(events.sent(local, step.out(), direction));
    }
  };
}

// Each edge is swept and pushed on a high-priority stream, while the interior is swept.
Transport overlapped_copies(const Ring& ring) {
  return [&ring, events = HaloEvents(ring)](const Subdomain& local, const Step& step) {
    for (const Direction direction : directions) {
      const DeviceStream& stream = local.edge_stream(direction);
      stream.wait_for(local.compute_stream());
      stream.wait_for(events.arrived(local, step.in, opposite(direction)));
      local.sweep(step, local.edge(direction), stream);
      stream.copy(ring.neighbour(local, direction).receive_buffer(step.out(), direction),
                  local.send_buffer(step.out(), direction), local.layout().halo_bytes());
      stream.record(events.sent(local, step.out(), direction));
    }
    local.sweep(step, local.interior(), local.compute_stream());
    for (const Direction direction : directions) {
      local.compute_stream().wait_for(events.sent(local, step.out(), direction));
    }
  };
}

// The sweep stores its edges straight into the neighbours' halos.
Transport peer_stores(const Ring& ring) {
  return [&ring, events = HaloEvents(ring)](const Subdomain& local, const Step& step) {
    PerDirection<float*> halos{};
    for (const Direction direction : directions) {
      local.compute_stream().wait_for(events.arrived(local, step.in, direction));
      halos[direction] = ring.neighbour(local, direction).receive_buffer(step.out(), direction);
    }
    local.sweep(step, local.all(), local.compute_stream(), halos);
    for (const Direction direction : directions) {
      local.compute_stream().record(events.sent(local, step.out(), direction));
    }
  };
}

}  // namespace gpubench::jacobi
