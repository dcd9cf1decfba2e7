#include "src/worker/ranks/rank_group.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>

#include <algorithm>
#include <cstdlib>

#include "src/worker/device/inventory.hpp"

namespace gpubench {
namespace {

constexpr std::chrono::seconds wait_for_other_ranks(10);

// NCCL refuses two ranks on one GPU unless it takes them for different machines, which then talk
// through sockets. NVSHMEM would call NCCL. What the user has set stays.
void let_libraries_share_gpus(int rank, bool is_one_machine) {
  const auto set = [](const char* name, const std::string& value) {
    setenv(name, value.c_str(), 0);
  };
  set("NCCL_HOSTID", fmt::format("gpubench-rank-{}", rank));
  set("NCCL_MNNVL_ENABLE", "0");
  set("NVSHMEM_DISABLE_NCCL", "1");
  if (is_one_machine) {
    set("NCCL_SOCKET_IFNAME", "lo");
    set("NCCL_IB_DISABLE", "1");
    set("NCCL_NET", "Socket");
  }
}

std::string uuid_of_own_gpu(const std::string& request, int local_rank) {
  try {
    const std::vector<DeviceRecord> devices = choose_devices(request).devices;
    return devices[local_rank % devices.size()].uuid;
  } catch (const MachineError&) {
    return "";  // opening the device meets the same error, and fails the case
  }
}

CaseResult with_rank_named(int rank, CaseResult result) {
  result.reason = fmt::format("rank {}: {}", rank, result.reason);
  return result;
}

// A failure outweighs a skip. The reason names a rank, unless all ranks give the same one.
CaseResult combined_outcome(const RankFailed& failure) {
  std::optional<CaseResult> worst;
  const bool is_unanimous =
      std::ranges::count(failure.reports, failure.reports.front()) == std::ssize(failure.reports);
  for (int rank = 0; rank < std::ssize(failure.reports); ++rank) {
    const std::optional<Reply> report = parse_reply(failure.reports[rank]);
    if (report && (!worst || report->cases.front().status > worst->status)) {
      worst = is_unanimous ? report->cases.front() : with_rank_named(rank, report->cases.front());
    }
  }
  return worst.value();
}

}  // namespace

bool RankGroup::all_agree_on(const std::string& text) const {
  return std::ranges::count(world_.gather(text), text) == size();
}

void RankGroup::broadcast(const Request& request) {
  if (is_abandoned()) {
    throw MachineError(
        "the other ranks no longer answer after that failure; add --resume to the command to go "
        "on");
  }
  world_.gather(line_of(request));
  assign_devices(request);
  if (gpu_uuids_.front() != request.devices.front().uuid) {
    abandon();
    throw MachineError(
        "the launcher has put rank 0 on another machine, whose GPU the results would not name; "
        "list this machine first, or start gpubench under the launcher");
  }
}

void RankGroup::shut_down() {
  if (!is_abandoned()) {
    world_.gather("");
  }
}

std::optional<Request> RankGroup::next_request() {
  std::optional<Request> request = parse_request(world_.gather("").front());
  if (request) {
    assign_devices(*request);
  }
  return request;
}

void RankGroup::assign_devices(const Request& request) {
  if (!gpu_uuids_.empty()) {
    return;
  }
  utsname system{};
  uname(&system);
  const std::vector<std::string> machines = world_.gather(system.nodename);
  local_rank_ = static_cast<int>(
      std::count(machines.begin(), machines.begin() + world_.own(), system.nodename));
  gpu_uuids_ = world_.gather(uuid_of_own_gpu(request.device, local_rank_));
  const bool is_one_machine = std::ranges::count(machines, system.nodename) == size();
  if (is_one_machine) {
    setenv("NVSHMEM_REMOTE_TRANSPORT", "none", 0);
  }
  if (max_ranks_per_gpu(size()) > 1) {
    let_libraries_share_gpus(world_.own(), is_one_machine);
  }
}

int RankGroup::ranks_on_first_gpu() const {
  return static_cast<int>(std::ranges::count(gpu_uuids_, gpu_uuids_.front()));
}

int RankGroup::max_ranks_per_gpu(int ranks) const {
  std::map<std::string, int> users;
  int max_ranks = 1;
  for (const std::string& uuid : std::span(gpu_uuids_).first(ranks)) {
    max_ranks = std::max(max_ranks, uuid.empty() ? 1 : ++users[uuid]);
  }
  return max_ranks;
}

CaseResult RankGroup::run(const CaseSpec& spec, const Body& body) {
  const auto count = static_cast<int>(spec.processes.value());
  const MpiRanks* const ranks = world_.first(count);
  if (ranks == nullptr) {
    return {spec};
  }
  CaseResult result;
  try {
    result = body({.ranks = ranks, .most_on_one_gpu = max_ranks_per_gpu(count)});
    if (result.status == Status::ok) {
      ranks->barrier();
      if (count > 1 && max_ranks_per_gpu(count) == 1 && max_ranks_per_gpu(size()) > 1) {
        result.notes.emplace_back(
            "other processes of the launcher share GPUs, so NCCL is set to talk through sockets");
      }
      return result;
    }
  } catch (const RankFailed& failure) {
    return combined_outcome(failure);
  } catch (const std::exception& error) {
    result = with_status(spec, Status::failed, "exception", error.what());
  }
  if (const auto failure = ranks->fail(line_of(Reply{.cases = {result}}), wait_for_other_ranks)) {
    return combined_outcome(*failure);
  }
  abandon();
  result.status = Status::failed;
  return with_rank_named(ranks->own(), result);
}

}  // namespace gpubench
