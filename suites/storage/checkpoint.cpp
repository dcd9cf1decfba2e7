#include "suites/storage/checkpoint.hpp"

#include <fmt/format.h>

#include <fstream>

#include "suites/storage/file_system.hpp"
#include "suites/storage/file_writer.hpp"

namespace gpubench::storage {
namespace {

constexpr std::string_view checkpoint_magic = "gpubench checkpoint\n";

// unet3d's, in proportion where the model is scaled.
std::int64_t layer_bytes(const Checkpointing& checkpointing) {
  return std::llround(static_cast<double>(checkpointing.model_bytes) / 499'153'191 *
                      (17'371 + 24'740'228));
}

// Whether there is nothing of that name, or only an earlier run's checkpoint.
bool may_overwrite(const fs::path& path) {
  std::string start(checkpoint_magic.size(), '\0');
  if (fs::is_regular_file(path)) {
    std::ifstream(path).read(start.data(), std::ssize(start));
  }
  return start == checkpoint_magic || !fs::exists(fs::symlink_status(path));
}

void write_state(const fs::path& stem, std::int64_t bytes, Progress& progress) {
  fs::path path = stem.string() + ".pt";
  for (int copy = 1; !may_overwrite(path); ++copy) {
    path = fmt::format("{}.{}.pt", stem.string(), copy);
  }
  AtomicFile file(path);
  const auto now = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count());
  FileWriter writer(file.descriptor(), path, now, [&](std::int64_t /*bytes*/) {
    progress.update([&] { return "writing " + path.string(); });
  });
  writer.append(checkpoint_magic);
  writer.append_random(bytes - std::ssize(checkpoint_magic));
  writer.sync();
  file.commit();
}

}  // namespace

std::int64_t checkpoint_bytes(const Checkpointing& checkpointing) {
  return checkpointing.model_bytes + layer_bytes(checkpointing);
}

void prepare_checkpoint(const Config& config) {
  if (const auto& plan = config.checkpointing; plan && config.epochs >= plan->first_epoch) {
    const std::int64_t count = (config.epochs - plan->first_epoch) / plan->epochs_between + 1;
    require_space(plan->folder, static_cast<double>(count * checkpoint_bytes(*plan)));
    make_writable_folder(plan->folder);
  }
}

std::optional<TimeSpan> checkpoint_if_due(const Config& config, std::int64_t epoch,
                                          std::int64_t steps, Progress& progress) {
  const auto& plan = config.checkpointing;
  if (!plan || epoch < plan->first_epoch ||
      (epoch - plan->first_epoch) % plan->epochs_between != 0) {
    return std::nullopt;
  }
  TimeSpan time;
  write_state(plan->folder / fmt::format("model-{}-{}-0", epoch, steps), plan->model_bytes,
              progress);
  write_state(plan->folder / fmt::format("layer-0-{}-{}-0", epoch, steps), layer_bytes(*plan),
              progress);
  time.close();
  return time;
}

}  // namespace gpubench::storage
