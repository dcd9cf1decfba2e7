// How fast bytes move: within the device, and between it and the host.
#include <gpubench/gpubench.hpp>
#include <gpubench/yardsticks.hpp>

namespace gpubench {
namespace {

struct RepeatedWord {
  std::uint32_t word;

  GPUBENCH_HOST_DEVICE std::uint8_t operator()(std::int64_t i) const {
    return static_cast<std::uint8_t>(word >> (i % 4 * 8));
  }
};

void copy(Case& c) {
  const std::int64_t bytes = c.integer("bytes");
  c.reserve(2 * bytes);
  c.work({.read = bytes, .written = bytes});
  const auto from = c.input<std::uint8_t>(bytes, c.random_bits());
  measure_copy(c, c.output<std::uint8_t>(bytes), from);
}

void read(Case& c) {
  const std::int64_t bytes = c.integer("bytes");
  c.work({.read = bytes});
  measure_read(c, c.input<std::uint8_t>(bytes, c.random_bits()));
}

void write(Case& c) {
  const std::int64_t bytes = c.integer("bytes");
  const auto word = static_cast<std::uint32_t>(c.random_bits()(0));
  const auto to = c.output<std::uint8_t>(bytes);
  c.work({.written = bytes});
  c.expect(to, RepeatedWord{word});
  c.measure([&]([[maybe_unused]] Stream stream) {
    if (c.on_host()) {
      streaming::host_write(to.data(), word, bytes);
    } else if constexpr (built_for_gpu) {
      streaming::write(to.data(), word, bytes, stream);
    }
  });
}

template <Memory From, Memory To>
void transfer(Case& c) {
  const std::int64_t bytes = c.integer("bytes");
  const RandomBits bits = c.random_bits();
  const auto from = c.input<std::uint8_t>(bytes, bits, From);
  const auto to = c.output<std::uint8_t>(bytes, To);
  c.work({.transferred = bytes});
  c.expect(to, bits);
  if constexpr (built_for_gpu) {
    c.measure(
        [&](Stream stream) { streaming::runtime_copy(to.data(), from.data(), bytes, stream); });
  }
}

Benchmark over_bytes(const char* name, Benchmark::Body body, int largest_power) {
  constexpr std::int64_t host_limit = std::int64_t{1} << 28;
  return Benchmark("device", name, std::move(body))
      .axis("bytes", {std::int64_t{1} << largest_power}, {.host_limit = host_limit})
      .sweep("bytes", over("bytes", powers_of_two(12, largest_power, 2)))
      .default_run({"bytes"});
}

GPUBENCH_HANDLE = over_bytes("copy", copy, 30)
                      .describe("The faster of the runtime's copy and a copy kernel")
                      .also_on_host();
GPUBENCH_HANDLE = over_bytes("read", read, 30).describe("Reads and sums a buffer").also_on_host();
GPUBENCH_HANDLE = over_bytes("write", write, 30).describe("Fills a buffer").also_on_host();
GPUBENCH_HANDLE = over_bytes("host_to_device", transfer<Memory::pinned, Memory::local>, 28)
                      .describe("A copy from pinned host memory");
GPUBENCH_HANDLE = over_bytes("device_to_host", transfer<Memory::local, Memory::pinned>, 28)
                      .describe("A copy to pinned host memory");

}  // namespace
}  // namespace gpubench
