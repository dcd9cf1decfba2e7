// The side that touches the device: it answers requests, in a process of its own or not.
#pragma once

#include <memory>
#include <optional>

#include "src/run/protocol.hpp"
#include "src/run/station.hpp"

namespace gpubench {

class Worker {
 public:
  // Errors come back in the reply. Only what the listener throws gets out.
  Reply answer(const Request& request, const ProgressListener& listener);

 private:
  Reply run(const Request& request, const ProgressListener& listener);
  Station& station_for(const Request& request, const ProgressListener& listener);

  std::vector<DeviceRecord> devices_;
  std::unique_ptr<Device> device_;
  std::optional<Station> station_;
};

// Answers the requests on standard input until it ends, and then ends the process.
[[noreturn]] void serve_as_worker();

}  // namespace gpubench
