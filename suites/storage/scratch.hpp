// Paths for a run's temporary files. They replace nothing, and go however the run ends.
#pragma once

#include <set>

#include "suites/storage/store.hpp"

namespace gpubench::storage {

class Scratch {
 public:
  virtual ~Scratch() = default;

  // The path at which to write and read the file of this relative name. Throws MachineError.
  virtual std::string add(const fs::path& name) = 0;
};

// A folder's name that no other run has: "gpubench-" and 16 random digits.
std::string unique_folder_name();

// Files under their names, in a new folder within the store's root. Its Cleanup removes them.
class NamedScratch final : public Scratch {
 public:
  NamedScratch(Store& store, const std::string& folder_name);

  const fs::path& folder() const { return folder_; }
  std::string add(const fs::path& name) override;

 private:
  void make_folder(const fs::path& folder);

  Store& store_;
  fs::path folder_;
  std::set<fs::path> made_;
};

// For one process. In a folder its files have no names, so that not even a power cut leaves them.
std::unique_ptr<Scratch> make_private_scratch(Store& store);

}  // namespace gpubench::storage
