// The transport that exchanges halos by NVSHMEM, through its host library alone.
#include <algorithm>
#include <cstdlib>

#include "suites/jacobi/libraries.hpp"
#include "suites/jacobi/transport.hpp"

namespace gpubench::jacobi {
namespace {

// The library's state. Keep it in Ranks::memo(). It spans all of MPI's processes, so the ranks must
// be those.
class Nvshmem {
 public:
  explicit Nvshmem(const Ranks& /*ranks*/) {
    std::array<int, 3> version{};
    nvshmem_api::get_version(version.data(), &version[1], &version[2]);
    nvshmem_library().record_version(std::to_string(version[0]) + "." + std::to_string(version[1]) +
                                     "." + std::to_string(version[2]));
    setenv("NVSHMEM_BOOTSTRAP", "MPI", 1);
    nvshmem_api::init.checked(0, nullptr);
    signals_ =
        static_cast<std::uint64_t*>(nvshmem_api::calloc(directions.size(), sizeof(std::uint64_t)));
  }
  Nvshmem(const Nvshmem&) = delete;
  ~Nvshmem() { nvshmem_api::finalize.find()(); }

  // The one allocation on the symmetric heap. It is kept until another size is asked for, since the
  // heap never returns memory to the device anyway.
  float* grids(std::int64_t cells) {
    if (cells != cells_) {
      if (grids_ != nullptr) {
        nvshmem_api::free(grids_);
      }
      grids_ = static_cast<float*>(nvshmem_api::malloc(cells * sizeof(float)));
      cells_ = grids_ == nullptr ? 0 : cells;
      peak_cells_ = std::max(peak_cells_, cells_);
    }
    if (grids_ == nullptr) {
      throw Unsupported("NVSHMEM's heap cannot hold the grids; raise NVSHMEM_SYMMETRIC_SIZE");
    }
    return grids_;
  }
  std::int64_t peak_cells() const { return peak_cells_; }

  // A barrier with the two neighbours alone. It also completes the puts and stores before it.
  void sync_neighbours(const Subdomain& local, const DeviceStream& stream) {
    ++sync_count_;
    nvshmem_api::quiet(stream.handle());
    for (const Direction direction : directions) {
      nvshmem_api::signal_op(signals_ + static_cast<int>(direction), sync_count_,
                             nvshmem_api::signal_set, local.neighbour(direction), stream.handle());
    }
    for (const Direction direction : directions) {
      nvshmem_api::signal_wait_until(signals_ + static_cast<int>(direction), nvshmem_api::cmp_ge,
                                     sync_count_, stream.handle());
    }
  }

 private:
  std::uint64_t* signals_ = nullptr;  // symmetric: each neighbour's sync_count_
  std::uint64_t sync_count_ = 0;
  float* grids_ = nullptr;
  std::int64_t cells_ = 0;
  std::int64_t peak_cells_ = 0;
};

}  // namespace

std::int64_t nvshmem_peak_cells(const Ranks& ranks) {
  return ranks.memo<Nvshmem>().peak_cells();
}

float* nvshmem_grids(const Ranks& ranks, std::int64_t cells) {
  return ranks.memo<Nvshmem>().grids(cells);
}

// The sweep stores its edges into the neighbours' halos on the symmetric heap. With block_comm, or
// if this GPU cannot address a neighbour's memory, an edge is put in one piece after the sweep.
Transport nvshmem(const Ring& ring) {
  auto& library = ring.ranks.memo<Nvshmem>();
  if (ring.flags.neighborhood_sync &&
      nvshmem_api::init_status() == nvshmem_api::status_limited_mpg) {
    throw Unsupported(
        "neighborhood_sync waits on the GPU, where ranks that share one would wait for ever");
  }
  return [&library, flags = ring.flags](const Subdomain& local, const Step& step) {
    const Layout& layout = local.layout();
    float* const heap = local.row(0, -layout.halo());
    PerDirection<float*> halos{};
    PerDirection<float*> mapped{};
    for (const Direction direction : directions) {
      halos[direction] =
          heap + layout.receive_offset(local.neighbour(direction), step.out(), direction);
      if (!flags.block_comm) {
        mapped[direction] =
            static_cast<float*>(nvshmem_api::ptr(halos[direction], local.neighbour(direction)));
      }
    }
    local.sweep(step, local.all(), local.compute_stream(), mapped);
    for (const Direction direction : directions) {
      if (mapped[direction] == nullptr) {
        nvshmem_api::putmem_nbi(halos[direction], local.send_buffer(step.out(), direction),
                                layout.halo_bytes(), local.neighbour(direction),
                                local.compute_stream().handle());
      }
    }
    if (flags.neighborhood_sync) {
      library.sync_neighbours(local, local.compute_stream());
    } else {
      nvshmem_api::barrier_all(local.compute_stream().handle());
    }
  };
}

}  // namespace gpubench::jacobi
