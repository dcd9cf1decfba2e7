// Lists of item types, and the part of each that this build compiles.
#pragma once

#include <gpubench/type_axes.hpp>

#include "suites/primitives/record.hpp"

// Further types to build, as in "/i16/f32/" or "/all/". See dependencies.cmake.
#if !defined(GPUBENCH_PRIMITIVES_TYPES)
#define GPUBENCH_PRIMITIVES_TYPES "//"
#endif

namespace gpubench {
namespace primitives::suite {
struct SameAsKeys;
}  // namespace primitives::suite

template <>
inline constexpr std::string_view type_name<__uint128_t> = "u128";
template <>
inline constexpr std::string_view type_name<primitives::suite::Record> = "record512";
template <>
inline constexpr std::string_view type_name<primitives::suite::SameAsKeys> = "same";

}  // namespace gpubench

namespace gpubench::primitives::suite {

template <class... Ts>
struct Types {
  template <class T>
  static constexpr bool has = (std::is_same_v<T, Ts> || ...);

  static Values names() { return {type_name<Ts>...}; }
  static constexpr TypeAxis<Ts...> axis(const char* name) { return {name}; }
};

template <class... As, class... Bs>
constexpr Types<As..., Bs...> operator+(Types<As...> /*a*/, Types<Bs...> /*b*/) {
  return {};
}

inline constexpr Types<std::int32_t> i32;
inline constexpr Types<std::int8_t, std::int16_t, std::int32_t, std::int64_t> integers;
inline constexpr Types<std::uint32_t, std::uint64_t> unsigned_words;
inline constexpr Types<__int128_t> i128;
inline constexpr Types<float, double> floats;
inline constexpr auto numbers = integers + i128 + floats;

// What the tuned kernels take, and those of them that every build sets against the libraries.
inline constexpr auto tuned_types = integers + Types<float>{};
inline constexpr Types<std::int32_t, std::int64_t, float> wide_tuned_types;
inline constexpr Types<std::int8_t, std::int32_t, std::int64_t> compared_types;

constexpr bool is_asked_for(std::string_view name) {
  constexpr std::string_view asked = GPUBENCH_PRIMITIVES_TYPES;
  const std::size_t at = asked.find(name);
  return at != std::string_view::npos && asked[at - 1] == '/' && asked[at + name.size()] == '/';
}

template <class T, class Defaults>
using IfBuilt = std::conditional_t<Defaults::template has<T> || is_asked_for("all") ||
                                       is_asked_for(type_name<T>),
                                   Types<T>, Types<>>;

// The axis `dtype`: the default types, and those others of the matrix that the build asks for.
template <class... Matrix, class Defaults = Types<std::int32_t>>
constexpr auto dtypes(Types<Matrix...> /*matrix*/, Defaults /*defaults*/ = {}) {
  return (... + IfBuilt<Matrix, Defaults>{}).axis("dtype");
}

// The axis `value_type`. Pairs of unlike types multiply the build's time, so only `all` has them.
template <class Matrix>
constexpr auto value_types(Matrix /*matrix*/) {
  return (Types<SameAsKeys>{} + std::conditional_t<is_asked_for("all"), Matrix, Types<>>{})
      .axis("value_type");
}

template <class Key, class Chosen>
using ValueFor = std::conditional_t<std::is_same_v<Chosen, SameAsKeys>, Key, Chosen>;

}  // namespace gpubench::primitives::suite
