// Streams, events and graphs. On the host all work is done at once, so there they do nothing.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include <gpubench/memory.hpp>

namespace gpubench::jacobi {

inline constexpr int no_gpu = -1;  // in place of a GPU's index: the host

// Makes a GPU the calling thread's current one for a scope. Everything below but Event needs its
// GPU to be current.
class DeviceGuard {
 public:
  explicit DeviceGuard(int gpu);
  DeviceGuard(const DeviceGuard&) = delete;
  ~DeviceGuard();

 private:
  [[maybe_unused]] int previous_ = no_gpu;  // if another GPU was current
};

// Lets the current GPU reach another's memory while the result lives. Null if it cannot.
std::shared_ptr<void> enable_peer_access(int other_gpu);

// As Linux names it, such as 0000:1b:00.0.
std::string pci_address(int gpu);

class Event {
 public:
  explicit Event(int gpu);

 private:
  friend class DeviceStream;
  std::shared_ptr<void> owner_;
};

class Graph {
 private:
  friend class DeviceStream;
  std::shared_ptr<void> owner_;
};

class DeviceStream {
 public:
  enum class Priority { low, high };

  DeviceStream(int gpu, Priority priority);

  Stream handle() const { return static_cast<Stream>(owner_.get()); }
  Place place() const { return {.on_host = !owner_, .stream = handle()}; }

  void copy(void* to, const void* from, std::size_t bytes) const;
  void record(const Event& event) const;

  // Later work waits for the event's last record, or for all that is queued on the other stream.
  void wait_for(const Event& event) const;
  void wait_for(const DeviceStream& other) const;

  void synchronize() const;

  // Streams that the work forks to must be joined again. Their priorities are kept.
  Graph capture(const std::function<void()>& work) const;
  void launch(const Graph& graph) const;

 private:
  std::shared_ptr<void> owner_;
  Event join_event_;
};

}  // namespace gpubench::jacobi
