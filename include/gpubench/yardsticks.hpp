// Whole bodies that copy or read a buffer, checked: what a memory-bound kernel is held against.
#pragma once

#include <gpubench/case_templates.hpp>
#include <gpubench/detail/streaming.hpp>

namespace gpubench {
namespace detail {

// Byte by byte, so that it shares nothing with the kernel.
struct ByteInWord {
  const std::uint8_t* bytes;

  GPUBENCH_HOST_DEVICE std::uint32_t operator()(std::int64_t i) const {
    return std::uint32_t{bytes[i]} << (i % 4 * 8);
  }
};

}  // namespace detail

// Ends a body in place of Case::measure(): times the faster of the runtime's copy and a copy
// kernel. `to` is an output, which this checks.
template <class T>
void measure_copy(Case& c, Buffer<T> to, Buffer<T> from) {
  c.expect(to, detail::ElementOf<T>{from}, Tolerance{});
  if (c.on_host()) {
    c.measure([&](Stream) { streaming::host_copy(to.data(), from.data(), from.bytes()); });
  } else if constexpr (built_for_gpu) {
    c.measure_fastest({
        {"memcpy",
         [&](Stream s) { streaming::runtime_copy(to.data(), from.data(), from.bytes(), s); }},
        {"kernel", [&](Stream s) { streaming::copy(to.data(), from.data(), from.bytes(), s); }},
    });
  }
}

// The same for a kernel that only reads `from`.
template <class T>
void measure_read(Case& c, Buffer<T> from) {
  std::int64_t partial_count = 1;
  if constexpr (built_for_gpu) {
    partial_count = c.on_host() ? 1 : streaming::partial_sum_count(from.bytes());
  }
  const auto partials = c.output<std::uint32_t>("partial sums", partial_count);
  c.check("sums of all words", [&] {
    const detail::ByteInWord term{reinterpret_cast<const std::uint8_t*>(from.data())};
    const std::uint32_t expected = fold(c.place(), from.bytes(), 0U, term, Sum{});
    const std::uint32_t got =
        fold(c.place(), partials.size(), 0U, detail::ElementOf<std::uint32_t>{partials}, Sum{});
    return Findings{
        .checked = 1, .wrong = got == expected ? 0 : 1, .got = got, .expected = expected};
  });
  c.measure([&]([[maybe_unused]] Stream s) {
    if (c.on_host()) {
      partials[0] = streaming::host_read(from.data(), from.bytes());
    } else if constexpr (built_for_gpu) {
      streaming::read(from.data(), from.bytes(), partials.data(), s);
    }
  });
}

}  // namespace gpubench
