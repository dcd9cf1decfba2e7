// Which block runs next. Blocks start in order. When one yields, another starts if there is room,
// so that as many as possible are unfinished together; if not, a seeded choice picks one.
#include <random>
#include <string>

#include "tests/emulator/block.hpp"

namespace gpubench::emulator {
namespace {

int from_environment(const char* name, int otherwise) {
  const char* const text = std::getenv(name);
  return text == nullptr ? otherwise : std::stoi(text);
}

std::uint64_t volume(dim3 extent) {
  return std::uint64_t{extent.x} * extent.y * extent.z;
}

bool is_valid(dim3 grid, dim3 block, std::size_t shared_bytes) {
  const auto fits = [](std::uint64_t blocks, unsigned threads) {
    return blocks * threads >> 32 == 0;
  };
  return volume(grid) > 0 && volume(block) > 0 && volume(block) <= 1024 &&
         shared_bytes <= settings().max_shared_bytes && fits(grid.x, block.x) &&
         fits(grid.y, block.y) && fits(grid.z, block.z);
}

}  // namespace

Settings& settings() {
  static Settings chosen{from_environment("EMULATOR_REVERSED", 0) != 0,
                         from_environment("EMULATOR_RESIDENT_BLOCKS", 6),
                         static_cast<std::size_t>(from_environment("EMULATOR_SHARED_KIB", 64))
                             << 10};
  return chosen;
}

bool run_grid(dim3 grid, dim3 block, std::size_t shared_bytes,
              const std::function<void()>& kernel) {
  if (!is_valid(grid, block, shared_bytes)) {
    return false;
  }
  gridDim = grid;
  blockDim = block;
  std::minstd_rand random(1);
  std::vector<std::unique_ptr<Block>> resident;
  for (std::uint64_t started = 0; started < volume(grid) || !resident.empty();) {
    if (started < volume(grid) && std::ssize(resident) < settings().resident_blocks) {
      const dim3 index(started % grid.x, started / grid.x % grid.y, started / grid.x / grid.y);
      resident.push_back(std::make_unique<Block>(index, shared_bytes, kernel));
      ++started;
    } else {
      std::swap(resident[random() % resident.size()], resident.back());
    }
    if (resident.back()->run()) {
      resident.pop_back();
    }
  }
  return true;
}

}  // namespace gpubench::emulator
