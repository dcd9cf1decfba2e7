// Lines from a pipe, without waiting for ever.
#pragma once

#include <optional>
#include <string>

#include <gpubench/detail/descriptor.hpp>

namespace gpubench {

class LineReader {
 public:
  explicit LineReader(Descriptor source) : source_(std::move(source)) {}

  // Reads once at most. Nothing if that gave no whole line, or the time ran out.
  std::optional<std::string> next(double timeout_s);
  bool ended() const { return ended_; }

 private:
  Descriptor source_;
  std::string pending_;
  std::size_t searched_ = 0;  // so that a long line is scanned once
  bool ended_ = false;
};

}  // namespace gpubench
