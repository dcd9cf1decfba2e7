#include "src/support/line_reader.hpp"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>

namespace gpubench {

std::optional<std::string> LineReader::next(double timeout_s) {
  for (bool has_read = false;; has_read = true) {
    if (const std::size_t end = pending_.find('\n', searched_); end != std::string::npos) {
      std::string line = pending_.substr(0, end);
      pending_.erase(0, end + 1);
      searched_ = 0;
      return line;
    }
    searched_ = pending_.size();
    pollfd watched{.fd = source_.number(), .events = POLLIN};
    if (has_read || poll(&watched, 1, static_cast<int>(timeout_s * 1000)) <= 0) {
      return std::nullopt;
    }
    std::array<char, 65536> chunk;
    const ssize_t count = read(source_.number(), chunk.data(), chunk.size());
    if (count <= 0) {
      ended_ = count == 0 || errno != EINTR;
      return std::nullopt;
    }
    pending_.append(chunk.data(), count);
  }
}

}  // namespace gpubench
