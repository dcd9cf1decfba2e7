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

template <class T>
constexpr ElementType element_type_of() {
  if (std::is_same_v<T, f16> || std::is_same_v<T, bf16>) {
    return std::is_same_v<T, f16> ? ElementType::f16 : ElementType::bf16;
  }
  if (std::is_same_v<T, float> || std::is_same_v<T, double>) {
    return std::is_same_v<T, float> ? ElementType::f32 : ElementType::f64;
  }
  return std::is_integral_v<T> ? ElementType::integer : ElementType::other;
}

template <class T>
BufferView view_of(Buffer<T> values, BufferRole role = BufferRole::output, std::string name = "") {
  using Element = std::remove_cv_t<T>;
  return {role,
          values.size(),
          sizeof(T),
          element_type_of<Element>(),
          const_cast<Element*>(values.data()),
          std::move(name)};
}

}  // namespace detail

template <class T>
Buffer<T> Case::make_buffer(detail::BufferRole role, std::string name, std::int64_t size,
                            Memory memory, detail::Filler fill) {
  void* const data = add_buffer(detail::view_of(Buffer<T>(nullptr, size), role, std::move(name)),
                                memory, std::move(fill));
  const Buffer<T> buffer(static_cast<T*>(data), size);
  if (role != detail::BufferRole::scratch) {
    operands_.emplace_back(buffer);
  }
  return buffer;
}

template <class T, class Generator>
Buffer<T> Case::input(std::string name, std::int64_t size, Generator generator, Memory memory) {
  return make_buffer<T>(detail::BufferRole::input, std::move(name), size, memory,
                        detail::filler_of<T>(place(), size, generator));
}

template <class T>
Buffer<T> Case::output(std::string name, std::int64_t size, Memory memory) {
  return make_buffer<T>(detail::BufferRole::output, std::move(name), size, memory);
}

template <class T, class Generator>
Buffer<T> Case::in_place(std::string name, std::int64_t size, Generator generator) {
  return make_buffer<T>(detail::BufferRole::in_place, std::move(name), size, Memory::local,
                        detail::filler_of<T>(place(), size, generator));
}

template <class T>
Buffer<T> Case::scratch(std::string name, std::int64_t size) {
  return make_buffer<T>(detail::BufferRole::scratch, std::move(name), size, Memory::local);
}

template <class T, class Generator>
Buffer<T> Case::input(std::int64_t size, Generator generator, Memory memory) {
  return input<T>("", size, generator, memory);
}

template <class T>
Buffer<T> Case::output(std::int64_t size, Memory memory) {
  return output<T>("", size, memory);
}

template <class T, class Generator>
Buffer<T> Case::in_place(std::int64_t size, Generator generator) {
  return in_place<T>("", size, generator);
}

template <class T>
Buffer<T> Case::scratch(std::int64_t size) {
  return scratch<T>("", size);
}

template <class T, class Reference>
void Case::expect(Buffer<T> values, Reference reference, std::optional<Tolerance> tolerance) {
  add_expectation("elements", detail::view_of(values), [=, where = place()](std::int64_t limit) {
    return verify(where, Buffer<T>(values.data(), std::min(limit, values.size())), reference,
                  tolerance.value_or(default_tolerance<T>));
  });
}

template <class T, class Reference>
void Case::expect_sampled_rows(Buffer<T> values, std::int64_t row_length, Reference reference,
                               std::optional<Tolerance> tolerance) {
  const detail::SampledRows sample(values.size(), row_length, random_bits());
  if (sample.taken < sample.rows) {
    note("checked on " + std::to_string(sample.taken) + " sampled rows");
  }
  const auto evaluate = [=, where = place()](std::int64_t limit) {
    return detail::verify_at(where, values, std::min(limit, sample.taken * row_length), sample,
                             detail::ByRowAndColumn<Reference>{reference, row_length},
                             tolerance.value_or(default_tolerance<T>));
  };
  add_expectation("elements of the sampled rows", detail::view_of(values), evaluate);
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
