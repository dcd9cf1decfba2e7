#include "suites/storage/scratch.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>
#include <random>

namespace gpubench::storage {
namespace {

class UnlinkedScratch final : public Scratch {
 public:
  explicit UnlinkedScratch(fs::path folder) : folder_(std::move(folder)) {}

  std::string add(const fs::path& /*name*/) override {
    std::string path = folder_ / ".gpubench-XXXXXX";
    const Descriptor& file = files_.emplace_back(mkostemp(path.data(), O_CLOEXEC));
    if (!file.is_open() || unlink(path.c_str()) != 0) {
      throw MachineError(
          fmt::format("{}: no file can be made there: {}", folder_.string(), std::strerror(errno)));
    }
    return fmt::format("/proc/self/fd/{}", file.number());
  }

 private:
  fs::path folder_;
  std::vector<Descriptor> files_;
};

}  // namespace

std::string unique_folder_name() {
  std::random_device random;
  return fmt::format("gpubench-{:08x}{:08x}", random(), random());
}

NamedScratch::NamedScratch(Store& store, const std::string& folder_name)
    : store_(store), folder_(store.root() / folder_name) {
  make_folder(folder_);
}

std::string NamedScratch::add(const fs::path& name) {
  const fs::path path = folder_ / name;
  make_folder(path.parent_path());
  store_.cleanup().add({Leftover::Kind::file, path});
  return path;
}

void NamedScratch::make_folder(const fs::path& folder) {
  if (made_.insert(folder).second) {
    store_.cleanup().add({Leftover::Kind::folder, folder});
    store_.make_folder(folder);
  }
}

std::unique_ptr<Scratch> make_private_scratch(Store& store) {
  if (is_s3(store.root())) {
    return std::make_unique<NamedScratch>(store, unique_folder_name());
  }
  return std::make_unique<UnlinkedScratch>(store.root());
}

}  // namespace gpubench::storage
