// The transports that exchange halos by MPI.
#include "suites/jacobi/transport.hpp"

namespace gpubench::jacobi {
namespace {

// Moves an edge between ranks, through pinned memory if MPI cannot take the GPU's.
class MpiExchange {
 public:
  explicit MpiExchange(const Ring& ring) : ranks_(ring.ranks) {
    const Subdomain& local = ring.subdomains.front();
    if (local.gpu() != no_gpu && !ranks_.takes_gpu_memory()) {
      for (const Direction direction : directions) {
        (*staging_)[direction] = allocate(local.compute_stream().place(), 2,
                                          local.layout().halo_bytes(), Memory::pinned);
      }
    }
  }

  // Blocks until the stream is idle. Work that is queued on it afterwards sees the received halo.
  void operator()(const Subdomain& local, int grid, Direction direction,
                  const DeviceStream& stream) const {
    const std::size_t bytes = local.layout().halo_bytes();
    char* const staging = static_cast<char*>((*staging_)[direction].get());
    void* sent = local.send_buffer(grid, direction);
    void* received = local.receive_buffer(grid, direction);
    if (staging != nullptr) {
      stream.copy(staging, sent, bytes);
      sent = staging;
      received = staging + bytes;
    }
    stream.synchronize();
    ranks_.send_and_receive(sent, local.neighbour(direction), received,
                            local.neighbour(opposite(direction)), bytes);
    if (staging != nullptr) {
      stream.copy(local.receive_buffer(grid, direction), received, bytes);
    }
  }

 private:
  const Ranks& ranks_;
  std::shared_ptr<PerDirection<Allocation>> staging_ = std::make_shared<PerDirection<Allocation>>();
};

}  // namespace

// Sweep, wait, and exchange one edge after the other.
Transport mpi(const Ring& ring) {
  return [exchange = MpiExchange(ring)](const Subdomain& local, const Step& step) {
    local.sweep(step, local.all(), local.compute_stream());
    for (const Direction direction : directions) {
      exchange(local, step.out(), direction, local.compute_stream());
    }
  };
}

// The edges are swept on high-priority streams, and exchanged while the interior is swept.
Transport mpi_overlap(const Ring& ring) {
  return [exchange = MpiExchange(ring)](const Subdomain& local, const Step& step) {
    for (const Direction direction : directions) {
      local.edge_stream(direction).wait_for(local.compute_stream());
      local.sweep(step, local.edge(direction), local.edge_stream(direction));
    }
    local.sweep(step, local.interior(), local.compute_stream());
    for (const Direction direction : directions) {
      exchange(local, step.out(), direction, local.edge_stream(direction));
      local.compute_stream().wait_for(local.edge_stream(direction));
    }
  };
}

}  // namespace gpubench::jacobi
