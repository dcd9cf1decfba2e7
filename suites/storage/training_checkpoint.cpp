#include "suites/storage/training_checkpoint.hpp"

#include <fmt/format.h>

#include <cmath>

#include "suites/storage/store.hpp"

namespace gpubench::storage {
namespace {

constexpr std::string_view checkpoint_magic = "gpubench checkpoint\n";

// unet3d's, in proportion where the model is scaled.
std::int64_t layer_bytes(const Checkpointing& checkpointing) {
  return std::llround(static_cast<double>(checkpointing.model_bytes) / 499'153'191 *
                      (17'371 + 24'740'228));
}

// Whether there is nothing of that name, or only an earlier run's checkpoint.
bool may_overwrite(Store& store, const std::string& path) {
  if (!store.exists(path)) {
    return true;
  }
  try {
    const std::unique_ptr<Reader> file = store.make_reader({.transfer_bytes = block_bytes});
    file->open(path, {0, std::ssize(checkpoint_magic)});
    return file->text(0, std::ssize(checkpoint_magic)) == checkpoint_magic;
  } catch (const BadFile&) {
    return false;
  }
}

void write_state(Store& store, const std::string& name, std::int64_t bytes, Progress& progress) {
  const std::string stem = store.root() / name;
  std::string path = stem + ".pt";
  for (int copy = 1; !may_overwrite(store, path); ++copy) {
    path = fmt::format("{}.{}.pt", stem, copy);
  }
  const std::unique_ptr<Writer> writer =
      store.create({.path = path,
                    .bytes = bytes,
                    .seed = static_cast<std::uint64_t>(Clock::now().time_since_epoch().count()),
                    .on_written = [&](std::int64_t /*bytes*/) {
                      progress.update([&] { return "writing " + path; });
                    }});
  writer->append(checkpoint_magic);
  writer->append_random(bytes - std::ssize(checkpoint_magic));
  writer->sync_on_commit();
  writer->commit();
}

}  // namespace

std::int64_t checkpoint_bytes(const Checkpointing& checkpointing) {
  return checkpointing.model_bytes + layer_bytes(checkpointing);
}

void prepare_checkpoint(const Config& config, Progress& progress) {
  if (const auto& plan = config.checkpointing; plan && config.epochs >= plan->first_epoch) {
    const std::int64_t count = (config.epochs - plan->first_epoch) / plan->epochs_between + 1;
    const std::unique_ptr<Store> store = open_store(plan->folder, progress);
    store->require_space(static_cast<double>(count * checkpoint_bytes(*plan)));
    store->require_writable();
  }
}

void checkpoint_if_due(const Config& config, std::int64_t number, Epoch& epoch,
                       Progress& progress) {
  const auto& plan = config.checkpointing;
  if (!plan || number < plan->first_epoch ||
      (number - plan->first_epoch) % plan->epochs_between != 0) {
    return;
  }
  const std::unique_ptr<Store> store = open_store(plan->folder, progress);
  TimeSpan time;
  write_state(*store, fmt::format("model-{}-{}-0", number, epoch.steps), plan->model_bytes,
              progress);
  write_state(*store, fmt::format("layer-0-{}-{}-0", number, epoch.steps), layer_bytes(*plan),
              progress);
  time.close();
  epoch.checkpoint = time;
  epoch.hosts.front().retries += store->retries();
}

}  // namespace gpubench::storage
