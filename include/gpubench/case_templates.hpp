// Case's member templates. Apart from case.hpp, so that host code can see a Case without a GPU
// compiler.
#pragma once

#include <gpubench/case.hpp>
#include <gpubench/verify.hpp>

namespace gpubench {

template <class T, class Generator>
Buffer<T> Case::input(std::int64_t size, Generator generator, Memory memory) {
  const Buffer<T> buffer(static_cast<T*>(own(size, sizeof(T), memory)), size);
  const auto refill = [where = place(), buffer, generator] { fill(where, buffer, generator); };
  refill();
  add_input(buffer.data(), refill);
  return buffer;
}

template <class T>
Buffer<T> Case::output(std::int64_t size, Memory memory) {
  const Buffer<T> buffer(static_cast<T*>(own(size, sizeof(T), memory)), size);
  add_output(buffer.data(), buffer.bytes());
  return buffer;
}

template <class T, class Generator>
Buffer<T> Case::in_place(std::int64_t size, Generator generator) {
  const Buffer<T> buffer = input<T>(size, generator);
  before_each([where = place(), buffer, generator] { fill(where, buffer, generator); });
  return buffer;
}

template <class T>
Buffer<T> Case::scratch(std::int64_t size) {
  const Buffer<T> buffer(static_cast<T*>(own(size, sizeof(T), Memory::local)), size);
  set_bytes(place(), buffer.data(), 0, buffer.bytes());
  return buffer;
}

template <class T, class Reference>
void Case::expect(Buffer<T> values, Reference reference) {
  expect(values, reference, default_tolerance<T>);
}

template <class T, class Reference>
void Case::expect(Buffer<T> values, Reference reference, Tolerance tolerance) {
  check("elements", [=, where = place()] { return verify(where, values, reference, tolerance); });
}

template <class T, class Generator>
void Case::also_check_with(std::string description, Buffer<T> input, Generator generator) {
  add_hard_input(std::move(description), input.data(),
                 [where = place(), input, generator] { fill(where, input, generator); });
}

}  // namespace gpubench
