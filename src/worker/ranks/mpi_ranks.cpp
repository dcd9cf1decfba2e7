#include "src/worker/ranks/mpi_ranks.hpp"

#include <fmt/format.h>

#include <limits>
#include <thread>

#include "src/support/interruption.hpp"
#include "src/support/launcher.hpp"
#include "src/worker/ranks/mpi_api.hpp"

namespace gpubench {
namespace {

void* predefined(const char* symbol) {
  return mpi_api::library().get<void>(symbol);
}

void* in_place() {
  return reinterpret_cast<void*>(1);  // NOLINT(performance-no-int-to-ptr): MPI_IN_PLACE
}

int message_size(std::size_t bytes) {
  if (bytes > std::numeric_limits<int>::max()) {
    throw MachineError("the ranks have more than 2 GiB to exchange, which is MPI's limit");
  }
  return static_cast<int>(bytes);
}

// MPI's own wait spins, on a core that the work being waited for may need.
bool completes(void* request, std::chrono::steady_clock::time_point deadline) {
  using namespace std::chrono_literals;
  const auto began = std::chrono::steady_clock::now();
  for (int is_done = 0;;) {
    mpi_api::test.checked(&request, &is_done, nullptr);
    const auto now = std::chrono::steady_clock::now();
    if (is_done != 0 || now > deadline) {
      return is_done != 0;
    }
    throw_if_interrupted();
    if (now - began > 200us) {
      std::this_thread::sleep_for(now - began > 1s ? 1000us : 20us);
    }
  }
}

void record_mpi_version() {
  std::string text(mpi_api::max_version_length, '\0');  // "Open MPI v4.1.4, package: ..."
  int length = 0;
  mpi_api::get_library_version.checked(text.data(), &length);
  const std::size_t start = text.find('v') + 1;
  mpi_api::library().record_version(text.substr(start, text.find(',') - start));
}

}  // namespace

Need open_mpi() {
  return {"missing_library", [](const Machine&) { return mpi_api::library().problem(); }};
}

MpiRanks::MpiRanks() : is_world_(true) {
  refuse_hydra();
  int provided = 0;
  mpi_api::init_thread.checked(nullptr, nullptr, mpi_api::thread_funneled, &provided);
  record_mpi_version();
  adopt(predefined("ompi_mpi_comm_world"));
  if (count_ < launched_processes()) {
    throw MachineError(
        fmt::format("{} processes were started, and MPI finds {}; give srun --mpi=pmix, put the "
                    "launcher's own Open MPI on LD_LIBRARY_PATH, or give 'gpubench run' --alone if "
                    "each has its own work",
                    launched_processes(), count_));
  }
}

MpiRanks::MpiRanks(Handle communicator) {
  adopt(communicator);
}

void MpiRanks::adopt(Handle communicator) {
  data_ = communicator;
  mpi_api::comm_dup.checked(data_, &control_);
  mpi_api::comm_rank.checked(data_, &own_);
  mpi_api::comm_size.checked(data_, &count_);
}

MpiRanks::~MpiRanks() {
  if (!is_world_) {
    return;
  }
  if (is_abandoned_ || std::uncaught_exceptions() > 0) {
    // Never destroyed, since their libraries would wait for the other ranks.
    static const auto* const kept =
        new (std::nothrow) std::pair(std::move(memos()), std::move(parts_));
    static_cast<void>(kept);
    return;
  }
  parts_.clear();
  memos().clear();
  mpi_api::finalize.find()();
}

MpiRanks* MpiRanks::first(int count) {
  if (count == count_) {
    return this;
  }
  const auto [part, is_new] = parts_.try_emplace(count);
  if (is_new) {
    Handle communicator = nullptr;
    mpi_api::comm_split.checked(data_, own_ < count ? 0 : mpi_api::undefined, own_, &communicator);
    part->second.reset(own_ < count ? new MpiRanks(communicator) : nullptr);
  }
  return part->second.get();
}

std::optional<int> MpiRanks::count_failures(bool has_failed, Deadline deadline) const {
  failures_ = has_failed ? 1 : 0;
  Handle request = nullptr;
  mpi_api::iallreduce.checked(in_place(), &failures_, 1, predefined("ompi_mpi_int"),
                              predefined("ompi_mpi_op_sum"), control_, &request);
  return completes(request, deadline) ? std::optional(failures_) : std::nullopt;
}

void MpiRanks::barrier() const {
  if (count_failures(false, Deadline::max()) > 0) {
    throw RankFailed{gather_at_once("")};
  }
}

std::optional<RankFailed> MpiRanks::fail(const std::string& report,
                                         std::chrono::seconds timeout) const {
  if (!count_failures(true, std::chrono::steady_clock::now() + timeout)) {
    return std::nullopt;
  }
  return RankFailed{gather_at_once(report)};
}

std::vector<std::string> MpiRanks::gather(std::string_view bytes) const {
  barrier();
  return gather_at_once(bytes);
}

std::vector<std::string> MpiRanks::gather_at_once(std::string_view bytes) const {
  Handle byte = predefined("ompi_mpi_byte");
  const std::size_t own_size = bytes.size();
  std::vector<std::size_t> sizes(count_);
  constexpr int size_bytes = sizeof own_size;
  mpi_api::allgather.checked(&own_size, size_bytes, byte, sizes.data(), size_bytes, byte, control_);
  std::vector<int> counts;
  std::vector<int> starts;
  std::size_t total = 0;
  for (const std::size_t size : sizes) {
    counts.push_back(message_size(size));
    starts.push_back(message_size(total));
    total += size;
  }
  std::string all(message_size(total), '\0');
  mpi_api::allgatherv.checked(std::as_bytes(std::span(bytes)).data(), counts[own_], byte,
                              all.data(), counts.data(), starts.data(), byte, control_);
  std::vector<std::string> each(count_);
  for (int rank = 0; rank < count_; ++rank) {
    each[rank] = all.substr(starts[rank], counts[rank]);
  }
  return each;
}

void MpiRanks::sum(std::span<double> values) const {
  mpi_api::allreduce.checked(in_place(), values.data(), message_size(values.size()),
                             predefined("ompi_mpi_double"), predefined("ompi_mpi_op_sum"), data_);
}

void MpiRanks::send_and_receive(const void* sent, int to, void* received, int from,
                                std::size_t bytes) const {
  constexpr int tag = 0;
  Handle byte = predefined("ompi_mpi_byte");
  const int size = message_size(bytes);
  mpi_api::sendrecv.checked(sent, size, byte, to, tag, received, size, byte, from, tag, data_,
                            Handle{});
}

bool MpiRanks::takes_gpu_memory() const {
  const auto query = mpi_api::library().find<int()>(
      built_backend == Backend::hip ? "MPIX_Query_rocm_support" : "MPIX_Query_cuda_support");
  return query != nullptr && query() == 1;
}

}  // namespace gpubench
