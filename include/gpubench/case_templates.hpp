// Case's member templates. Apart from case.hpp, so that host code can see a Case without a GPU
// compiler.
#pragma once

#include <gpubench/case.hpp>
#include <gpubench/verify.hpp>

namespace gpubench {

namespace detail {

template <class T, class Generator>
Filler filler_of(Place place, std::int64_t size, Generator generator) {
  return [=](void* data) { fill(place, Buffer<T>(static_cast<T*>(data), size), generator); };
}

}  // namespace detail

template <class T>
Buffer<T> Case::make_buffer(detail::BufferRole role, std::int64_t size, Memory memory,
                            detail::Filler fill) {
  const Buffer<T> buffer(
      static_cast<T*>(add_buffer({role, size, sizeof(T)}, memory, std::move(fill))), size);
  if (role != detail::BufferRole::scratch) {
    operands_.emplace_back(buffer);
  }
  return buffer;
}

template <class T, class Generator>
Buffer<T> Case::input(std::int64_t size, Generator generator, Memory memory) {
  return make_buffer<T>(detail::BufferRole::input, size, memory,
                        detail::filler_of<T>(place(), size, generator));
}

template <class T>
Buffer<T> Case::output(std::int64_t size, Memory memory) {
  return make_buffer<T>(detail::BufferRole::output, size, memory);
}

template <class T, class Generator>
Buffer<T> Case::in_place(std::int64_t size, Generator generator) {
  return make_buffer<T>(detail::BufferRole::in_place, size, Memory::local,
                        detail::filler_of<T>(place(), size, generator));
}

template <class T>
Buffer<T> Case::scratch(std::int64_t size) {
  return make_buffer<T>(detail::BufferRole::scratch, size, Memory::local);
}

template <class T, class Reference>
void Case::expect(Buffer<T> values, Reference reference, std::optional<Tolerance> tolerance) {
  check("elements", [=, where = place()] {
    return verify(where, values, reference, tolerance.value_or(default_tolerance<T>));
  });
}

template <class T, class Reference>
void Case::expect_sampled_rows(Buffer<T> values, std::int64_t row_length, Reference reference,
                               std::optional<Tolerance> tolerance) {
  const detail::SampledRows sample(values.size(), row_length, random_bits());
  if (sample.taken < sample.rows) {
    note("checked on " + std::to_string(sample.taken) + " sampled rows");
  }
  check("elements of the sampled rows", [=, where = place()] {
    return detail::verify_at(where, values, sample.taken * row_length, sample,
                             detail::ByRowAndColumn<Reference>{reference, row_length},
                             tolerance.value_or(default_tolerance<T>));
  });
}

template <class T>
void Case::expect_same_as(Buffer<T> values, std::function<void(Stream)> other,
                          std::optional<Tolerance> tolerance) {
  const Buffer<T> kept = scratch<T>(values.size());
  add_reference_call(values.data(), [=, other = std::move(other), where = place()] {
    other(where.stream);
    copy_and_wait(where, kept.data(), values.data(), values.bytes());
  });
  expect(values, detail::ElementOf<T>{kept}, tolerance);
}

template <class T, class Generator>
void Case::also_check_with(std::string description, Buffer<T> input, Generator generator) {
  add_extra_input(std::move(description), input.data(),
                  detail::filler_of<T>(place(), input.size(), generator));
}

}  // namespace gpubench
