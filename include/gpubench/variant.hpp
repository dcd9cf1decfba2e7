// A variant that is added to a benchmark from outside it. GPUBENCH_VARIANT() returns one.
#pragma once

#include <any>
#include <functional>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include <gpubench/benchmark.hpp>
#include <gpubench/memory.hpp>

namespace gpubench {

struct AddedVariant;

namespace detail {

struct Overload {
  std::vector<std::type_index> types;
  std::function<void(Case&, const std::vector<std::any>&)> call;
};

// What a benchmark must give for a parameter of this type.
template <class T>
struct Given : std::type_identity<T> {};
template <class T>
struct Given<Buffer<const T>> : std::type_identity<Buffer<T>> {};
template <class T>
using GivenFor = typename Given<std::remove_cvref_t<T>>::type;

}  // namespace detail

// A handle on a variant that GPUBENCH_VARIANT() has added.
class Variant {
 public:
  // `body` is a function of a Case& and of the benchmark's operands, or the first of them. It is
  // called where the benchmark would measure, and must measure instead. Add one name several times
  // for several types; a case whose operands none of them takes is skipped.
  template <class Function>
  Variant(std::string suite, std::string benchmark, std::string name, Function body)
      : Variant(std::move(suite), std::move(benchmark), std::move(name),
                overload_for(std::function(std::move(body)))) {}

  // Says that the variant also works where Case::on_host() is true. Without this, it is skipped
  // there.
  Variant& also_on_host();

  // Skips the variant's cases where the need is not met.
  Variant& needs(Need need);

 private:
  using Overload = detail::Overload;

  Variant(std::string suite, std::string benchmark, std::string name, Overload overload);

  template <class... Operands>
  static Overload overload_for(std::function<void(Case&, Operands...)> body) {
    return overload_for(std::move(body), std::index_sequence_for<Operands...>{});
  }

  template <class... Operands, std::size_t... Index>
  static Overload overload_for(std::function<void(Case&, Operands...)> body,
                               std::index_sequence<Index...> /*positions*/) {
    return {{typeid(detail::GivenFor<Operands>)...},
            [body = std::move(body)](Case& c, [[maybe_unused]] const std::vector<std::any>& given) {
              body(c, std::any_cast<detail::GivenFor<Operands>>(given[Index])...);
            }};
  }

  AddedVariant* added_;  // owned by the registry
};

}  // namespace gpubench
