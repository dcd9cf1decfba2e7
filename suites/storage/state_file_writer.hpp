// Writes a checkpoint's files to a file system: in order, past the page cache, and with one fsync.
#pragma once

#include "suites/storage/store.hpp"

namespace gpubench::storage {

std::unique_ptr<StateWriter> make_state_file_writer(Cancellation& cancellation,
                                                    std::int64_t largest_file_bytes);

}  // namespace gpubench::storage
