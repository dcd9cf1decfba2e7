// The emulator must run a right kernel rightly, and must not hide what is wrong in another.
#include <gpubench/gpu/launch.hpp>
#include <gpubench/gpu/relaxed.hpp>
#include <gpubench/gpu/warp.hpp>

#include "tests/kernels/guarded.hpp"

namespace gpubench::emulator {
namespace {

constexpr unsigned poisoned_word = 0x01010101U * poison;

class Emulator : public testing::Test {
 protected:
  ~Emulator() override { settings() = before_; }

  // Runs a kernel, and returns the word that it was given, which was 0.
  static unsigned result_of(void (*kernel)(unsigned*), const gpu::Launch& launch) {
    const Guarded<unsigned> word(1);
    word.fill_bytes(0);
    gpu::launch(kernel, launch, word.data());
    gpu::check_launch("launching");
    return word.contents()[0];
  }

 private:
  Settings before_ = settings();
};

template <class Mask>
__global__ void count_lanes_of_warp(unsigned* count) {
  *count = __popcll(static_cast<Mask>(gpu::ballot(true)));
}

TEST_F(Emulator, ABallotKeptIn32BitsIsWrongWith64Lanes) {
  EXPECT_EQ(result_of(count_lanes_of_warp<std::uint64_t>, {1, 64}), EXPECTED_WARP_SIZE);
  EXPECT_EQ(result_of(count_lanes_of_warp<std::uint32_t>, {1, 64}), 32);
}

template <bool HasBarrier>
__global__ void pass_from_first_thread_to_last(unsigned* received) {
  __shared__ unsigned word;
  if (threadIdx.x == 0) {
    word = 7;
  }
  if (HasBarrier) {
    __syncthreads();
  }
  if (threadIdx.x == blockDim.x - 1) {
    *received = word;
  }
}

TEST_F(Emulator, AMissingBarrierShowsInOneOrder) {
  for (const bool is_reversed : {false, true}) {
    settings().is_reversed = is_reversed;
    for (const unsigned threads : {2, 128}) {
      EXPECT_EQ(result_of(pass_from_first_thread_to_last<true>, {2, threads}), 7);
      EXPECT_EQ(result_of(pass_from_first_thread_to_last<false>, {2, threads}),
                is_reversed ? poisoned_word : 7);
    }
  }
}

__global__ void read_lane_in_another_branch(unsigned* received) {
  if (threadIdx.x == 0) {
    *received = gpu::shuffle(7U, 1);
  }
  __syncthreads();
}

TEST_F(Emulator, ALaneInAnotherBranchGivesPoison) {
  EXPECT_EQ(result_of(read_lane_in_another_branch, {1, 2}), poisoned_word);
}

// A block waits for all later ones, which no kernel may do on a GPU that cannot hold them.
__global__ void count_down_from_last_block(unsigned* finished) {
  __shared__ unsigned later_blocks;
  unsigned* const own = gpu::dynamic_shared_memory<unsigned>();
  later_blocks = gridDim.x - 1 - blockIdx.x;
  *own = later_blocks;
  for (int attempt = 0; attempt < 1000; ++attempt) {
    if (gpu::read_relaxed(finished) == later_blocks) {
      gpu::write_relaxed(finished, *own + 1);
      return;
    }
  }
}

TEST_F(Emulator, ResidentBlocksTakeTurnsAndKeepTheirSharedMemory) {
  const gpu::Launch launch{8, 1, sizeof(unsigned)};
  settings().resident_blocks = 8;
  EXPECT_EQ(result_of(count_down_from_last_block, launch), 8);
  settings().resident_blocks = 2;
  EXPECT_LT(result_of(count_down_from_last_block, launch), 8);
}

#if __has_feature(address_sanitizer)
TEST_F(Emulator, TooLittleDynamicSharedMemoryIsReported) {
  EXPECT_DEATH(result_of(count_down_from_last_block, {1, 1, 2}), "heap-buffer-overflow");
}
#endif

TEST_F(Emulator, RefusesWhatAnAmdGpuWould) {
  for (const gpu::Launch& launch :
       {gpu::Launch{0, 1}, {1, 1025}, {1, 1, settings().max_shared_bytes + 1}, {1 << 22, 1024}}) {
    EXPECT_THROW(result_of(read_lane_in_another_branch, launch), DeviceError);
  }
}

}  // namespace
}  // namespace gpubench::emulator
