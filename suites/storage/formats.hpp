// The three kinds of data file, as DLIO writes them.
#pragma once

#include "suites/storage/reader.hpp"
#include "suites/storage/writer.hpp"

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
void write(Writer& file, const FileShape& shape);

// Samples are interleaved, so any one takes the whole file. Its last block is read first.
void read(Reader& file);

}  // namespace npz

namespace tfrecord {

std::int64_t file_bytes(const FileShape& shape);
void write(Writer& file, const FileShape& shape);
std::string index(const FileShape& shape);

// Record `number` of the `count` that the file must hold, all of one length.
void read(Reader& file, std::int64_t number, std::int64_t count);

}  // namespace tfrecord

namespace jpeg {

std::int64_t file_bytes(const FileShape& shape);
void write(Writer& file, const FileShape& shape);
void read(Reader& file, std::int64_t min_bytes);

}  // namespace jpeg
}  // namespace gpubench::storage
