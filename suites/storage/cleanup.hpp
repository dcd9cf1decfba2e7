// Removes what a run made, however the run ends. Ctrl-C kills a worker outright, and so does mpirun
// its ranks. So a second process is told of each thing before it is made, and removes them all when
// its connection to this one closes.
#pragma once

#include <sys/types.h>

#include <mutex>
#include <string>

#include <gpubench/detail/descriptor.hpp>

#include "suites/storage/location.hpp"
#include "suites/storage/progress.hpp"

namespace gpubench::storage {

struct Leftover {
  enum class Kind : char { upload = 'u', file = 'f', folder = 'd' };

  Kind kind;
  std::string path;
  std::string upload_id{};  // an upload without one stands for all uploads to that path

  auto operator<=>(const Leftover&) const = default;
};

// That process reads the root and a null, and then messages: one of these, and a Leftover's kind,
// path and upload id, with a null after each of the last two.
enum class CleanupOrder : char {
  add = '+',
  forget = '-',
  keep_files = 'k',
  hurry = 'h',
  finish = 'e'
};

inline constexpr const char* cleanup_command_name = "cleanup";

class Cleanup {
 public:
  explicit Cleanup(fs::path root) : root_(std::move(root)) {}
  Cleanup(const Cleanup&) = delete;
  ~Cleanup();  // waits for the removal

  // The first add() starts the process. They throw MachineError if that fails, or has ended.
  void add(const Leftover& leftover);
  void forget(const Leftover& leftover);
  void keep_files();

  // The server has stopped answering, so that it is not worth waiting long for.
  void hurry();

  // Removes it all now. If that fails, the process says why and this returns false.
  bool finish(Progress& progress);

 private:
  void start();
  void send_bytes(std::string_view bytes);
  void send(CleanupOrder order, const Leftover& leftover = {Leftover::Kind::file, ""});

  fs::path root_;
  std::mutex mutex_;
  pid_t process_ = 0;
  Descriptor connection_;
};

}  // namespace gpubench::storage
