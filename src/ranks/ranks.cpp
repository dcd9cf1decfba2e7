// In Open MPI's binary interface, the same from version 3 on, every handle is a pointer, and the
// predefined ones are the addresses of the library's own symbols.
#include <chrono>
#include <cstdlib>
#include <limits>
#include <thread>

#include <gpubench/library.hpp>
#include <gpubench/ranks.hpp>

#include "src/os/interruption.hpp"

namespace gpubench {
namespace {

using Handle = void*;

Library& mpi() {
  static Library library("Open MPI", {"libmpi.so.40"});
  return library;
}

Handle world() {
  return mpi().get<void>("ompi_mpi_comm_world");
}

// MPI's own wait spins, on a core that the work being waited for may need.
void wait_for(Handle request) {
  using namespace std::chrono_literals;
  const auto spin_until = std::chrono::steady_clock::now() + 200us;
  for (int is_done = 0;;) {
    mpi().call("MPI_Test", &request, &is_done, Handle{});
    if (is_done != 0) {
      return;
    }
    throw_if_interrupted();
    if (std::chrono::steady_clock::now() > spin_until) {
      std::this_thread::sleep_for(20us);
    }
  }
}

}  // namespace

bool is_under_mpirun() {
  return std::getenv("OMPI_COMM_WORLD_SIZE") != nullptr;
}

Ranks::Ranks() : Ranks(is_under_mpirun()) {}

Ranks::Ranks(bool joins) : has_joined_(joins) {
  if (joins) {
    constexpr int from_the_main_thread = 1;  // MPI_THREAD_FUNNELED
    int provided = 0;
    mpi().call("MPI_Init_thread", Handle{}, Handle{}, from_the_main_thread, &provided);
    mpi().call("MPI_Comm_rank", world(), &own_);
    mpi().call("MPI_Comm_size", world(), &count_);
  }
}

Ranks::~Ranks() {
  if (has_joined_ && std::uncaught_exceptions() == 0) {
    mpi().find<int()>("MPI_Finalize")();
  }
}

const Ranks& Ranks::alone() {
  static const Ranks single(false);
  return single;
}

void Ranks::barrier() const {
  if (count_ > 1) {
    Handle request = nullptr;
    mpi().call("MPI_Ibarrier", world(), &request);
    wait_for(request);
  }
}

std::vector<std::string> Ranks::gather(std::string_view bytes) const {
  if (count_ == 1) {
    return {std::string(bytes)};
  }
  barrier();
  Handle byte = mpi().get<void>("ompi_mpi_byte");
  const std::size_t own_size = bytes.size();
  std::vector<std::size_t> sizes(count_);
  constexpr int size_bytes = sizeof own_size;
  mpi().call("MPI_Allgather", &own_size, size_bytes, byte, sizes.data(), size_bytes, byte, world());
  std::vector<int> counts;
  std::vector<int> starts;
  std::size_t total = 0;
  for (const std::size_t size : sizes) {
    counts.push_back(static_cast<int>(size));
    starts.push_back(static_cast<int>(total));
    total += size;
  }
  if (total > std::numeric_limits<int>::max()) {
    throw MachineError("the ranks have more than 2 GiB to exchange, which is MPI's limit");
  }
  std::string all(total, '\0');
  mpi().call("MPI_Allgatherv", bytes.data(), static_cast<int>(bytes.size()), byte, all.data(),
             counts.data(), starts.data(), byte, world());
  std::vector<std::string> each(count_);
  for (int rank = 0; rank < count_; ++rank) {
    each[rank] = all.substr(starts[rank], counts[rank]);
  }
  return each;
}

}  // namespace gpubench
