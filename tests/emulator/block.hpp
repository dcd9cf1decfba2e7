// One resident block: its lanes, its shared memory, and who runs next within it.
#pragma once

#include <boost/context/fiber.hpp>

#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "tests/emulator/emulator.hpp"

namespace gpubench::emulator {

// What a lane waits for. Of the calls that the lanes of a warp wait in, the first here ends first.
enum class Wait { nothing, yield, sync_warp, shuffle, ballot, sync_block, ended };

struct Lane {
  boost::context::fiber fiber;  // the lane while it waits, and the scheduler while the lane runs
  dim3 thread;
  int index = 0;  // in its warp
  Wait wait = Wait::nothing;
  int from_lane = 0;
  std::uint64_t given = 0;
  std::uint64_t received = 0;
};

class Block {
 public:
  Block(dim3 index, std::size_t shared_bytes, const std::function<void()>& kernel);
  Block(const Block&) = delete;
  Block& operator=(const Block&) = delete;
  ~Block();

  // Runs until all lanes have ended, and then returns true, or until some have yielded.
  bool run();

 private:
  friend void* dynamic_shared_memory();

  void run_warp(std::span<Lane* const> warp);
  void run_until_barrier_or_yield();
  bool release_barrier();

  dim3 index_;
  const std::function<void()>& kernel_;
  std::vector<Lane*> lanes_;
  std::unique_ptr<void, decltype(&std::free)> dynamic_shared_;
  std::vector<char> static_shared_;  // while another block runs
};

}  // namespace gpubench::emulator
