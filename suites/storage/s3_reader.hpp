// Reads objects as they arrive. Bytes that are read in order take one GET, and a transfer that
// breaks goes on from where it was.
#pragma once

#include "suites/storage/s3_client.hpp"

namespace gpubench::storage {

std::unique_ptr<Reader> make_object_reader(S3Client& client);

}  // namespace gpubench::storage
