// The parts of NCCL's and NVSHMEM's interfaces that the transports use. They are declared here so
// that building needs neither library; tests/suites/jacobi/libraries_test.cpp checks them against
// the vendors' headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <gpubench/backend.hpp>
#include <gpubench/detail/library_function.hpp>

namespace gpubench::jacobi {

inline Library& nccl_library() {
  static Library library = built_backend == Backend::hip
                               ? Library("RCCL", {"librccl.so.1"})
                               : Library("NCCL", {"libnccl.so.2"}, "nvidia.nccl");
  return library;
}

inline Library& nvshmem_library() {
  static Library library("NVSHMEM", {"libnvshmem_host.so.3"}, "nvidia.nvshmem");
  return library;
}

// From nccl.h. RCCL has the same.
namespace nccl_api {

template <class Signature>
using Function = LibraryFunction<nccl_library, Signature>;

struct UniqueId {
  std::array<char, 128> bytes;
};

inline constexpr int int8 = 0;

inline constexpr Function<int(int*)> get_version{"ncclGetVersion"};
inline constexpr Function<int(UniqueId*)> get_unique_id{"ncclGetUniqueId"};
inline constexpr Function<int(void**, int, UniqueId, int)> comm_init_rank{"ncclCommInitRank"};
inline constexpr Function<int(void*)> comm_destroy{"ncclCommDestroy"};
inline constexpr Function<int()> group_start{"ncclGroupStart"};
inline constexpr Function<int()> group_end{"ncclGroupEnd"};
inline constexpr Function<int(const void*, std::size_t, int, int, void*, Stream)> send{"ncclSend"};
inline constexpr Function<int(void*, std::size_t, int, int, void*, Stream)> recv{"ncclRecv"};

}  // namespace nccl_api

// From NVSHMEM 3's nvshmem_host.h. Most of these return no status, and end the process on an error.
namespace nvshmem_api {

template <class Signature>
using Function = LibraryFunction<nvshmem_library, Signature>;

inline constexpr int signal_set = 9;
inline constexpr int cmp_ge = 5;
inline constexpr int status_limited_mpg = 3;  // several processes share a GPU without MPS

inline constexpr Function<void(int*, int*, int*)> get_version{"nvshmemx_vendor_get_version_info"};
inline constexpr Function<int(unsigned, void*)> init{"nvshmemx_hostlib_init_attr"};
inline constexpr Function<int()> init_status{"nvshmemx_init_status"};
inline constexpr Function<void()> finalize{"nvshmemx_hostlib_finalize"};
inline constexpr Function<void*(std::size_t)> malloc{"nvshmem_malloc"};
inline constexpr Function<void*(std::size_t, std::size_t)> calloc{"nvshmem_calloc"};
inline constexpr Function<void(void*)> free{"nvshmem_free"};
inline constexpr Function<void*(const void*, int)> ptr{"nvshmem_ptr"};
inline constexpr Function<void(void*, const void*, std::size_t, int, Stream)> putmem_nbi{
    "nvshmemx_putmem_nbi_on_stream"};
inline constexpr Function<void(Stream)> barrier_all{"nvshmemx_barrier_all_on_stream"};
inline constexpr Function<void(Stream)> quiet{"nvshmemx_quiet_on_stream"};
inline constexpr Function<void(std::uint64_t*, std::uint64_t, int, int, Stream)> signal_op{
    "nvshmemx_signal_op_on_stream"};
inline constexpr Function<void(std::uint64_t*, int, std::uint64_t, Stream)> signal_wait_until{
    "nvshmemx_signal_wait_until_on_stream"};

}  // namespace nvshmem_api
}  // namespace gpubench::jacobi
