#include "suites/storage/folder_store.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "suites/storage/direct_io.hpp"
#include "suites/storage/file_reader.hpp"
#include "suites/storage/file_system.hpp"
#include "suites/storage/file_writer.hpp"
#include "suites/storage/page_cache.hpp"
#include "suites/storage/state_file_writer.hpp"

namespace gpubench::storage {
namespace {

class FolderStore final : public Store {
 public:
  FolderStore(const fs::path& root, Progress& progress) : Store(root), progress_(progress) {}

  std::optional<fs::space_info> space() const override { return space_in(root()); }

  bool shares_file_system_with(const fs::path& local_folder) const override {
    struct stat own{};
    struct stat other{};
    return stat(root().c_str(), &own) == 0 && stat(local_folder.c_str(), &other) == 0 &&
           own.st_dev == other.st_dev;
  }

  std::int64_t retries() const override { return 0; }

  std::error_code list(const fs::path& folder, const Visitor& visit) override {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error)) {
      std::error_code unknown;
      visit(entry->path().filename(), entry->is_directory(unknown));
    }
    return error;
  }

  bool exists(const std::string& path) override {
    std::error_code unknown;
    return fs::exists(fs::symlink_status(path, unknown));
  }

  std::optional<std::int64_t> size_of(const std::string& path) override {
    std::error_code absent;
    const auto bytes = static_cast<std::int64_t>(fs::file_size(path, absent));
    return absent ? std::nullopt : std::optional(bytes);
  }

  SizeLookup sizes_under(const fs::path& /*folder*/) override {
    return [this](const std::string& path) { return size_of(path); };
  }

  void make_folder(const fs::path& folder) override { storage::make_folder(folder); }
  void require_writable() override { make_writable_folder(root()); }

  std::unique_ptr<Reader> make_reader(const ReadOptions& options) override {
    return std::make_unique<FileReader>(options);
  }

  std::unique_ptr<Writer> create(const NewFile& file) override {
    return std::make_unique<FileWriter>(file);
  }

  // What fallocate() has reserved shows as a hole only while its zeros are not in the page cache.
  double share_in_holes(const std::string& path, bool may_evict) override {
    if (may_evict) {
      evict_file(path);
    }
    return share_of_file_in_holes(path);
  }

  void sync() override { sync_file_system(root()); }

  std::unique_ptr<StateWriter> make_state_writer(std::int64_t largest_file_bytes,
                                                 std::int64_t /*ranks*/) override {
    return make_state_file_writer(cancellation(), largest_file_bytes);
  }

  int state_readers(std::int64_t /*ranks*/) const override { return 4; }

  bool has_direct_io(const std::string& path) override {
    const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_DIRECT));
    return file.is_open() && direct_io_alignment(file);
  }

  Medium medium_of(const std::string& path) override { return medium_of_file(path); }

  std::optional<double> cached_share(const FileList& files) override {
    return share_in_page_cache(files, progress_);
  }

  void evict(const FileList& files) override { evict_files(files, progress_); }

  void remove(const Leftover& leftover) override {
    const char* const path = leftover.path.c_str();
    if (leftover.kind == Leftover::Kind::folder) {
      rmdir(path);  // another host's files may still be in it
    } else if (unlink(path) != 0 && errno != ENOENT) {
      throw MachineError(fmt::format("{}: cannot be removed: {}", path, std::strerror(errno)));
    }
  }

 private:
  Progress& progress_;
};

}  // namespace

std::unique_ptr<Store> open_folder_store(const fs::path& root, Progress& progress) {
  return std::make_unique<FolderStore>(root, progress);
}

}  // namespace gpubench::storage
