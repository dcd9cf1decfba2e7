// NVIDIA's programs, by their names: which threads or processes run the subdomains, and how halos
// and norms are exchanged.
#pragma once

#include <string_view>

#include "suites/jacobi/transport.hpp"

namespace gpubench::jacobi {

enum class Execution { one_thread, threads, processes };

// When the host checks the norms for convergence.
struct NormSchedule {
  int batch = 1;             // once at least this many iterations are unchecked
  bool is_deferred = false;  // only when the next batch is queued, so that the GPU does not wait
};

struct Variant {
  std::string_view name;
  Execution execution;
  Transport (*transport)(const Ring&);
  NormSchedule norms{};
};

inline constexpr std::array variants{
    Variant{"single_gpu", Execution::one_thread, single_gpu, {10 * deepest_pass, true}},
    Variant{"single_threaded_copy", Execution::one_thread, copies},
    Variant{"multi_threaded_copy", Execution::threads, copies},
    Variant{"multi_threaded_copy_overlap", Execution::threads, overlapped_copies},
    Variant{"multi_threaded_p2p", Execution::threads, peer_stores},
    Variant{"multi_threaded_p2p_opt", Execution::threads, peer_stores, {1, true}},
    Variant{"mpi", Execution::processes, mpi},
    Variant{"mpi_overlap", Execution::processes, mpi_overlap},
    Variant{"nccl", Execution::processes, nccl},
    Variant{"nccl_overlap", Execution::processes, nccl_overlap},
    Variant{"nccl_graphs", Execution::processes, nccl_graphs},
    Variant{"nvshmem", Execution::processes, nvshmem},
};

inline const Variant& variant_named(std::string_view name) {
  return *std::ranges::find(variants, name, &Variant::name);
}

}  // namespace gpubench::jacobi
