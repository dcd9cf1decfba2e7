// Work on several threads, which ends together.
#pragma once

#include "suites/storage/store.hpp"

namespace gpubench::storage {

// Calls work(0) to work(count - 1), each on a thread of its own, and meanwhile `while_waiting` once
// a Progress::period. An exception from any of them cancels the others, and is rethrown.
void in_parallel(Cancellation& cancellation, std::int64_t count,
                 const std::function<void(std::int64_t)>& work,
                 const std::function<void()>& while_waiting = {});

// Shares a file's pieces among at most so many threads, in order.
void for_each_piece(
    Cancellation& cancellation, std::int64_t file_bytes, std::int64_t piece_bytes, int threads,
    const std::function<void(int thread, std::int64_t offset, std::int64_t bytes)>& work);

}  // namespace gpubench::storage
