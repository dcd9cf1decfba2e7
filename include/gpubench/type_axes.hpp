// Registers a function template, with an axis of types or of constants for each of its parameters.
#pragma once

#include <gpubench/registration.hpp>
#include <gpubench/types.hpp>

namespace gpubench {

template <class... Types>
struct TypeAxis {
  static_assert((!type_name<Types>.empty() && ...), "specialise gpubench::type_name for this type");
  const char* name;
};

template <auto... Constants>
struct ConstantAxis {
  static_assert((std::integral<decltype(Constants)> && ...), "constants are integers or bools");
  const char* name;
};

// An axis for a type parameter.
template <class... Types>
constexpr TypeAxis<Types...> types(const char* axis) {
  return {axis};
}

// An axis for an integer or bool parameter, which takes no other values. In ids a bool is 0 or 1.
template <auto... Constants>
constexpr ConstantAxis<Constants...> constants(const char* axis) {
  return {axis};
}

namespace detail {

template <class... Types>
struct ChosenTypes {};

template <auto... Constants>
struct ChosenConstants {};

// Turns the case's values into template arguments, one axis at a time. They are members, so that
// each overload sees the others.
struct TemplateCall {
  template <class... Types, auto... Constants>
  static void call(Case& c, const auto& body, ChosenTypes<Types...> /*tag*/,
                   [[maybe_unused]] ChosenConstants<Constants...> chosen_constants) {
    if constexpr (sizeof...(Constants) == 0) {
      body.template operator()<Types...>(c);
    } else {
      body.template operator()<Types...>(c, chosen_constants);
    }
  }

  template <class... Chosen, class... Types>
  static void call(Case& c, const auto& body, ChosenTypes<Chosen...> /*tag*/, auto chosen_constants,
                   TypeAxis<Types...> axis, auto... later_axes) {
    const std::string& name = c.text(axis.name);
    ((name == type_name<Types>
          ? call(c, body, ChosenTypes<Chosen..., Types>{}, chosen_constants, later_axes...)
          : void()),
     ...);
  }

  template <auto... Chosen, auto... Constants>
  static void call(Case& c, const auto& body, auto chosen_types, ChosenConstants<Chosen...> /*tag*/,
                   ConstantAxis<Constants...> axis, auto... later_axes) {
    const std::int64_t value = c.integer(axis.name);
    ((value == static_cast<std::int64_t>(Constants)
          ? call(c, body, chosen_types, ChosenConstants<Chosen..., Constants>{}, later_axes...)
          : void()),
     ...);
  }
};

template <class... Types>
void declare(Benchmark& benchmark, TypeAxis<Types...> axis) {
  benchmark.axis(axis.name, {type_name<Types>...});
}

template <auto... Constants>
void declare(Benchmark& benchmark, ConstantAxis<Constants...> axis) {
  const Values values{Value(Constants)...};
  benchmark.axis(axis.name, values, {.choices = values});
}

Benchmark over_types(const char* suite, const char* name, auto body, auto... axes) {
  Benchmark benchmark(suite, name, [=](Case& c) {
    TemplateCall::call(c, body, ChosenTypes<>{}, ChosenConstants<>{}, axes...);
  });
  (declare(benchmark, axes), ...);
  return benchmark;
}

}  // namespace detail
}  // namespace gpubench

// GPUBENCH_TEMPLATE("blas", "axpy", axpy, gpubench::types<float, double>("dtype"),
//                   gpubench::constants<128, 256>("threads"));
// The body's type parameters come before its constants. Every combination is compiled.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot stand in parentheses
#define GPUBENCH_TEMPLATE(suite, name, body, ...)                                        \
  GPUBENCH_HANDLE = ::gpubench::detail::over_types(                                      \
      suite, name,                                                                       \
      []<class... Types, auto... Constants>(                                             \
          ::gpubench::Case& c, ::gpubench::detail::ChosenConstants<Constants...> = {}) { \
        body<Types..., Constants...>(c);                                                 \
      },                                                                                 \
      __VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)
