#include "src/support/held_output.hpp"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

namespace gpubench {
namespace {

// Standard error is a pipe to mpirun. If it leads elsewhere, the wait ends after a second.
void wait_until_messages_are_read() {
  int unread = 0;
  for (int ms = 0; ms < 1000 && ioctl(STDERR_FILENO, FIONREAD, &unread) == 0 && unread > 0; ++ms) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

HeldOutput::HeldOutput() {
  // mpirun gives its ranks a terminal. Output that goes straight to a file is safe.
  if (std::getenv("PRTE_LAUNCHED") == nullptr || isatty(STDOUT_FILENO) == 0) {
    return;
  }
  const Descriptor held(memfd_create("standard output", MFD_CLOEXEC));
  if (held.is_open()) {
    original_ = Descriptor(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
  }
  if (original_.is_open()) {
    dup2(held.number(), STDOUT_FILENO);
  }
}

HeldOutput::~HeldOutput() {
  if (!original_.is_open()) {
    return;
  }
  wait_until_messages_are_read();
  lseek(STDOUT_FILENO, 0, SEEK_SET);
  std::array<char, 65536> chunk;
  for (ssize_t count = 0; (count = read(STDOUT_FILENO, chunk.data(), chunk.size())) > 0;) {
    if (!original_.write({chunk.data(), static_cast<std::size_t>(count)})) {
      break;
    }
  }
  dup2(original_.number(), STDOUT_FILENO);
}

}  // namespace gpubench
