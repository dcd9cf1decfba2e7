// The two kinds of data file, as DLIO writes them.
#pragma once

#include "suites/storage/file_reader.hpp"
#include "suites/storage/file_writer.hpp"

namespace gpubench::storage {

// Each of a file's samples is rows × columns random bytes.
struct FileShape {
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t samples;
  std::int64_t nominal_side;
};

namespace npz {

std::int64_t file_bytes(const FileShape& shape);
void write(FileWriter& file, const FileShape& shape);

// Samples are interleaved, so any one takes the whole file.
void read(FileReader& file);

}  // namespace npz

namespace tfrecord {

std::int64_t file_bytes(const FileShape& shape);
void write(FileWriter& file, const FileShape& shape);
std::string index(const FileShape& shape);

// Record `number` of the `count` that the file must hold, all of one length.
void read(FileReader& file, std::int64_t number, std::int64_t count);

}  // namespace tfrecord
}  // namespace gpubench::storage
