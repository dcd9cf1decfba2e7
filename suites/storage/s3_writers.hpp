// Writes objects: a small one with one PUT, and a large one as a multipart upload. Either appears
// whole or not at all. The store's Cleanup aborts an upload that is not completed.
#pragma once

#include "suites/storage/s3_client.hpp"

namespace gpubench::storage {

// Holds two parts in memory: the first, whose start may be rewritten, and the current one.
std::unique_ptr<Writer> make_object_writer(S3Client& client, const NewFile& file);

// Holds no part in memory.
std::unique_ptr<StateWriter> make_state_object_writer(S3Client& client, int parts_in_flight);

}  // namespace gpubench::storage
