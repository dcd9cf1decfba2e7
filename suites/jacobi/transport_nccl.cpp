// The transports that exchange halos by NCCL, or by RCCL under HIP.
#include <algorithm>
#include <map>

#include "suites/jacobi/libraries.hpp"
#include "suites/jacobi/transport.hpp"

namespace gpubench::jacobi {
namespace {

// A communicator over the ranks. Keep it in Ranks::memo(): making one takes seconds.
class Nccl {
 public:
  explicit Nccl(const Ranks& ranks) {
    int version = 0;
    nccl_api::get_version.checked(&version);
    nccl_library().record_version(std::to_string(version / 10000) + "." +
                                  std::to_string(version / 100 % 100) + "." +
                                  std::to_string(version % 100));
    nccl_api::UniqueId id{};
    if (ranks.is_first()) {
      nccl_api::get_unique_id.checked(&id);
    }
    std::ranges::copy(ranks.gather({id.bytes.data(), id.bytes.size()}).front(), id.bytes.begin());
    nccl_api::comm_init_rank.checked(&communicator_, ranks.count(), id, ranks.own());
  }
  Nccl(const Nccl&) = delete;
  ~Nccl() { nccl_api::comm_destroy.find()(communicator_); }

  // Both edges, as one group. With one or two ranks both neighbours are the same, and only the
  // order pairs these calls.
  void exchange(const Subdomain& local, int grid, const DeviceStream& stream) const {
    const std::size_t bytes = local.layout().halo_bytes();
    nccl_api::group_start.checked();
    for (const Direction direction : directions) {
      nccl_api::recv.checked(local.receive_buffer(grid, direction), bytes, nccl_api::int8,
                             local.neighbour(opposite(direction)), communicator_, stream.handle());
      nccl_api::send.checked(local.send_buffer(grid, direction), bytes, nccl_api::int8,
                             local.neighbour(direction), communicator_, stream.handle());
    }
    nccl_api::group_end.checked();
  }

 private:
  void* communicator_ = nullptr;
};

}  // namespace

// Sweep, then exchange, on one stream.
Transport nccl(const Ring& ring) {
  return [&library = ring.ranks.memo<Nccl>()](const Subdomain& local, const Step& step) {
    local.sweep(step, local.all(), local.compute_stream());
    library.exchange(local, step.out(), local.compute_stream());
  };
}

// The edges and their exchange go on a high-priority stream, beside the interior.
Transport nccl_overlap(const Ring& ring) {
  return [&library = ring.ranks.memo<Nccl>(), edges_swept = Event(ring.subdomains.front().gpu())](
             const Subdomain& local, const Step& step) {
    const DeviceStream& edges = local.edge_stream(Direction::up);
    edges.wait_for(local.compute_stream());
    for (const Direction direction : directions) {
      local.sweep(step, local.edge(direction), edges);
    }
    edges.record(edges_swept);
    local.sweep(step, local.interior(), local.compute_stream());
    library.exchange(local, step.out(), edges);
    local.compute_stream().wait_for(
        edges_swept);  // neither the norm nor the next interior needs the halos
  };
}

// nccl_overlap, captured for each grid and depth, so that a pass is one launch.
Transport nccl_graphs(const Ring& ring) {
  const Subdomain& captured = ring.subdomains.front();
  const DeviceStream& stream = captured.compute_stream();
  const Transport overlapped = nccl_overlap(ring);
  const int spare = captured.spare_iteration();
  std::map<std::pair<int, int>, Graph> graphs;
  const auto pass = [&](const Step& step) {
    set_bytes(stream.place(), captured.squares(spare), 0, sizeof(double) * step.depth);
    overlapped(captured, step);
    stream.wait_for(captured.edge_stream(Direction::up));
  };
  for (const int depth : pass_depths) {
    for (int grid = 0; grid < 2 && depth <= captured.layout().halo(); ++grid) {
      const Step step{grid, spare, depth};
      pass(step);  // NCCL connects, and kernels load, on first use
      stream.synchronize();
      graphs[{grid, depth}] = stream.capture([&] { pass(step); });
    }
  }
  return [graphs, spare](const Subdomain& local, const Step& step) {
    local.compute_stream().launch(graphs.at({step.in, step.depth}));
    local.compute_stream().copy(local.squares(step.iteration), local.squares(spare),
                                sizeof(double) * step.depth);
  };
}

}  // namespace gpubench::jacobi
