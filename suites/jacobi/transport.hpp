// How halos are exchanged. A transport orders one pass's sweeps, copies and waits.
#pragma once

#include <deque>
#include <functional>
#include <memory>

#include <gpubench/ranks.hpp>

#include "suites/jacobi/subdomain.hpp"

namespace gpubench::jacobi {

// NVIDIA's flags of these names.
struct Flags {
  bool p2p = true;
  bool pinned = true;
  bool neighborhood_sync = false;
  bool norm_overlap = false;
  bool block_comm = false;
};

// The subdomains that a transport connects. It must outlive the transport.
struct Ring {
  const Ranks& ranks;
  Flags flags;
  std::deque<Subdomain> subdomains;  // of this process: all of them, or one

  // Only if this process has all subdomains.
  const Subdomain& neighbour(const Subdomain& local, Direction direction) const {
    return subdomains[local.neighbour(direction)];
  }
};

// This machine cannot run the transport, for the reason given.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Queues a subdomain's pass, and its exchange. Within a process, every subdomain is given a step
// before any is given the next.
using Transport = std::function<void(const Subdomain& local, const Step& step)>;

// transport_local.cpp
Transport single_gpu(const Ring& ring);
Transport copies(const Ring& ring);
Transport overlapped_copies(const Ring& ring);
Transport peer_stores(const Ring& ring);

// transport_mpi.cpp
Transport mpi(const Ring& ring);
Transport mpi_overlap(const Ring& ring);

// transport_nccl.cpp
Transport nccl(const Ring& ring);
Transport nccl_overlap(const Ring& ring);
Transport nccl_graphs(const Ring& ring);

// transport_nvshmem.cpp
Transport nvshmem(const Ring& ring);

// The grids for nvshmem(), on the symmetric heap. Every rank must ask for the same size. Throws
// Unsupported if the heap cannot hold them.
float* nvshmem_grids(const Ranks& ranks, std::int64_t cells);

// The largest size asked for so far, which the heap still holds.
std::int64_t nvshmem_peak_cells(const Ranks& ranks);

}  // namespace gpubench::jacobi
