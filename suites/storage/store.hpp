// All that the suite asks of the storage under test, be it a folder or a prefix in S3. Paths are
// whole, and lie under the store's root. Any thread may use a store.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <optional>

#include "suites/storage/cleanup.hpp"
#include "suites/storage/file_list.hpp"
#include "suites/storage/progress.hpp"
#include "suites/storage/reader.hpp"
#include "suites/storage/record.hpp"
#include "suites/storage/state_pattern.hpp"
#include "suites/storage/writer.hpp"

namespace gpubench::storage {

// Thrown on threads that stop because another has failed, or the work was interrupted.
struct Cancelled {};

class Cancellation {
 public:
  void cancel() { is_cancelled_ = true; }

  void check() const {
    if (is_cancelled_) {
      throw Cancelled{};
    }
  }

 private:
  std::atomic<bool> is_cancelled_ = false;
};

// A checkpoint's files are written and read in pieces of this size.
inline constexpr std::int64_t state_piece_bytes = 32 << 20;

// Writes one rank's files of a checkpoint. It gets its buffers ahead of the timed work.
class StateWriter {
 public:
  virtual ~StateWriter() = default;

  // To a path that a Scratch gave. Returns when the file is on stable storage.
  virtual void write(const std::string& path, std::int64_t bytes, const StatePattern& pattern) = 0;
};

// Throws MachineError if the storage fails, and UsageError if it was wrongly named.
class Store {
 public:
  using Visitor = std::function<void(const std::string& name, bool is_folder)>;
  using SizeLookup = std::function<std::optional<std::int64_t>(const std::string& path)>;

  explicit Store(const fs::path& root) : root_(root), cleanup_(root) {}
  virtual ~Store() = default;

  const fs::path& root() const { return root_; }
  Cancellation& cancellation() { return cancellation_; }
  Cleanup& cleanup() { return cleanup_; }  // which is done when the store ends, at the latest

  // Nothing if the storage does not say.
  virtual std::optional<fs::space_info> space() const = 0;
  void require_space(double bytes) const;

  virtual bool shares_file_system_with(const fs::path& local_folder) const = 0;
  virtual std::int64_t retries() const = 0;  // requests sent again, so far

  // Names
  virtual std::error_code list(const fs::path& folder, const Visitor& visit) = 0;
  virtual bool exists(const std::string& path) = 0;  // as anything, even a broken link
  virtual std::optional<std::int64_t> size_of(const std::string& path) = 0;
  virtual SizeLookup sizes_under(const fs::path& folder) = 0;  // size_of(), for very many files
  virtual void make_folder(const fs::path& folder) = 0;
  virtual void require_writable() = 0;  // makes the root

  // Contents
  virtual std::unique_ptr<Reader> make_reader(const ReadOptions& options) = 0;
  virtual std::unique_ptr<Writer> create(const NewFile& file) = 0;
  virtual double share_in_holes(const std::string& path, bool may_evict) = 0;  // of a sparse file
  virtual void sync() = 0;  // waits until all that was committed is on stable storage

  // Checkpoints, for one of so many ranks
  virtual std::unique_ptr<StateWriter> make_state_writer(std::int64_t largest_file_bytes,
                                                         std::int64_t ranks) = 0;
  virtual int state_readers(std::int64_t ranks) const = 0;

  // This host's page cache
  virtual bool has_direct_io(const std::string& path) = 0;
  virtual Medium medium_of(const std::string& path) = 0;
  virtual std::optional<double> cached_share(const FileList& files) = 0;  // see page_cache.hpp
  virtual void evict(const FileList& files) = 0;  // as far as they are synced

  // Removing. What is absent is no error, and a folder that holds anything stays.
  virtual void remove(const Leftover& leftover) = 0;

 private:
  fs::path root_;
  Cancellation cancellation_;
  Cleanup cleanup_;
};

// `progress` is updated during long calls that the calling thread makes, and must outlast the
// store. For S3 this checks the server, the key and the bucket.
std::unique_ptr<Store> open_store(const fs::path& root, Progress& progress);

// "/data is on ext4 (/dev/nvme0n1p2)", or "s3://bucket/data is on https://s3.example.com"
std::string describe_location(const fs::path& location);

}  // namespace gpubench::storage
