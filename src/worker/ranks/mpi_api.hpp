// The part of Open MPI's binary interface that the ranks use. It is the same from version 3 on:
// every handle is a pointer, and the predefined ones are the addresses of the library's own
// symbols.
#pragma once

#include <gpubench/detail/library_function.hpp>

#include "src/support/open_mpi.hpp"

namespace gpubench::mpi_api {

inline Library& library() {
  static Library library("Open MPI", open_mpi_library_files());
  return library;
}

template <class Signature>
using Function = LibraryFunction<library, Signature>;

using Handle = void*;

inline constexpr int undefined = -32766;
inline constexpr int thread_funneled = 1;
inline constexpr int max_version_length = 256;

inline constexpr Function<int(int*, char***, int, int*)> init_thread{"MPI_Init_thread"};
inline constexpr Function<int()> finalize{"MPI_Finalize"};
inline constexpr Function<int(char*, int*)> get_library_version{"MPI_Get_library_version"};
inline constexpr Function<int(Handle, Handle*)> comm_dup{"MPI_Comm_dup"};
inline constexpr Function<int(Handle, int*)> comm_rank{"MPI_Comm_rank"};
inline constexpr Function<int(Handle, int*)> comm_size{"MPI_Comm_size"};
inline constexpr Function<int(Handle, int, int, Handle*)> comm_split{"MPI_Comm_split"};
inline constexpr Function<int(Handle*, int*, void*)> test{"MPI_Test"};
inline constexpr Function<int(const void*, void*, int, Handle, Handle, Handle)> allreduce{
    "MPI_Allreduce"};
inline constexpr Function<int(const void*, void*, int, Handle, Handle, Handle, Handle*)> iallreduce{
    "MPI_Iallreduce"};
inline constexpr Function<int(const void*, int, Handle, void*, int, Handle, Handle)> allgather{
    "MPI_Allgather"};
inline constexpr Function<int(const void*, int, Handle, void*, const int*, const int*, Handle,
                              Handle)>
    allgatherv{"MPI_Allgatherv"};
inline constexpr Function<int(const void*, int, Handle, int, int, void*, int, Handle, int, int,
                              Handle, void*)>
    sendrecv{"MPI_Sendrecv"};

}  // namespace gpubench::mpi_api
