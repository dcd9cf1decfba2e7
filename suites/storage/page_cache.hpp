// This host's page cache: what it holds of some files, and how to empty it of that.
#pragma once

#include "suites/storage/file_list.hpp"
#include "suites/storage/progress.hpp"
#include "suites/storage/record.hpp"

namespace gpubench::storage {

Medium medium_of_file(const std::string& path);

// The share of the files' bytes that is cached, from 0 to 1, by a sample of them. Nothing
// where Linux does not say, as for files that the user neither owns nor may write.
std::optional<double> share_in_page_cache(const FileList& files, Progress& progress);

// Drops the file's pages, as far as they are synced.
void evict_file(const std::string& path);
void evict_files(const FileList& files, Progress& progress);

}  // namespace gpubench::storage
