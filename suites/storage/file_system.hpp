// Folders, and the file systems that hold them. Failures throw MachineError.
#pragma once

#include <string>

#include "suites/storage/location.hpp"

namespace gpubench::storage {

void make_folder(const fs::path& folder);
void make_writable_folder(const fs::path& folder);

// Of the folder, or of the nearest one above it that exists.
fs::space_info space_in(const fs::path& folder);

// Returns when the device has all that was written to the folder's file system.
void sync_file_system(const fs::path& folder);

// From 0 to 1. It is 0 if the file cannot be opened, or its file system does not say.
double share_of_file_in_holes(const std::string& path);

// "/data is on ext4 (/dev/nvme0n1p2)"
std::string describe_folder(const fs::path& folder);

// As far as the system lets a process raise it by itself.
void raise_open_file_limit();

}  // namespace gpubench::storage
