// Compile-time checks of our own declarations of a vendor's functions, against the vendor's
// header.
#pragma once

#include <string_view>
#include <type_traits>

namespace gpubench::test {

// Whether we may declare a parameter or result of type Theirs as Ours: int for an enum, void*
// for a handle, or a struct of the same size and alignment.
template <class Ours, class Theirs>
constexpr bool is_compatible() {
  if constexpr (std::is_same_v<Ours, Theirs>) {
    return true;
  } else if constexpr (std::is_enum_v<Theirs>) {
    return std::is_same_v<Ours, int> && sizeof(Theirs) == sizeof(int);
  } else if constexpr (std::is_pointer_v<Ours> && std::is_pointer_v<Theirs>) {
    using Pointee = std::remove_pointer_t<Theirs>;
    if constexpr (std::is_void_v<std::remove_pointer_t<Ours>>) {
      return std::is_class_v<Pointee>;
    } else {
      return is_compatible<std::remove_pointer_t<Ours>, Pointee>();
    }
  } else if constexpr (std::is_class_v<Ours> && std::is_class_v<Theirs>) {
    return sizeof(Ours) == sizeof(Theirs) && alignof(Ours) == alignof(Theirs);
  } else {
    return false;
  }
}

// Fails to compile if the numbers of parameters differ.
template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool have_same_abi(OurResult (* /*ours*/)(Ours...),
                             TheirResult (* /*theirs*/)(Theirs...)) {
  return is_compatible<OurResult, TheirResult>() && (is_compatible<Ours, Theirs>() && ...);
}

static_assert(!is_compatible<int, long>() && !is_compatible<void*, int*>());

}  // namespace gpubench::test

// `ours` has a `name` and a type `Signature`. `theirs` is the vendor's function.
#define GPUBENCH_ASSERT_DECLARES(ours, theirs)                                                 \
  static_assert(std::string_view((ours).name) == #theirs &&                                    \
                gpubench::test::have_same_abi(std::add_pointer_t<decltype(ours)::Signature>{}, \
                                              std::add_pointer_t<decltype(theirs)>{}))
