#include "suites/storage/cleanup.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <thread>

#include <gpubench/error.hpp>

namespace gpubench::storage {
namespace {

[[noreturn]] void cleanup_failed(int cause) {
  throw MachineError(fmt::format("the process that removes this run's files has failed: {}",
                                 std::strerror(cause)));
}

// In a process group of its own, since a terminal and mpirun both signal whole groups.
pid_t spawn_cleanup(const Descriptor& input) {
  std::array<std::string, 3> words{"gpubench", "storage", cleanup_command_name};
  std::array<char*, words.size() + 1> pointers{};
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_adddup2(&files, input.number(), STDIN_FILENO);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t id = 0;
  const int error =
      posix_spawn(&id, "/proc/self/exe", &files, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) {
    cleanup_failed(error);
  }
  return id;
}

std::string message_of(CleanupOrder order, const Leftover& leftover) {
  return fmt::format("{0}{1}{2}{4}{3}{4}", static_cast<char>(order),
                     static_cast<char>(leftover.kind), leftover.path, leftover.upload_id, '\0');
}

}  // namespace

Cleanup::~Cleanup() {
  connection_ = Descriptor();
  if (process_ != 0) {
    waitpid(process_, nullptr, 0);
  }
}

void Cleanup::start() {
  const std::scoped_lock lock(mutex_);
  if (process_ != 0) {
    return;
  }
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    cleanup_failed(errno);
  }
  connection_ = Descriptor(ends[0]);
  process_ = spawn_cleanup(Descriptor(ends[1]));
  send_bytes(root_.string() + '\0');
}

void Cleanup::add(const Leftover& leftover) {
  start();
  send(CleanupOrder::add, leftover);
}

void Cleanup::forget(const Leftover& leftover) {
  send(CleanupOrder::forget, leftover);
}

void Cleanup::keep_files() {
  send(CleanupOrder::keep_files);
}

void Cleanup::hurry() {
  send(CleanupOrder::hurry);
}

void Cleanup::send(CleanupOrder order, const Leftover& leftover) {
  const std::scoped_lock lock(mutex_);
  if (process_ != 0) {
    send_bytes(message_of(order, leftover));
  }
}

void Cleanup::send_bytes(std::string_view bytes) {
  if (!connection_.write(bytes)) {
    cleanup_failed(errno);
  }
}

bool Cleanup::finish(Progress& progress) {
  // If the process has ended already, its status says so below.
  static_cast<void>(
      connection_.write(message_of(CleanupOrder::finish, {Leftover::Kind::file, ""})));
  connection_ = Descriptor();
  int status = 0;
  while (process_ != 0 && waitpid(process_, &status, WNOHANG) == 0) {
    progress.update([] { return std::string("removing the files"); });
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  process_ = 0;
  return status == 0;
}

}  // namespace gpubench::storage
