// The compiled part of {fmt}. Distributions ship it only as a shared library, which the machine
// that runs gpubench may lack, and its header-only form would double the time of the build.
#include <fmt/format-inl.h>

namespace fmt::detail {

template auto dragonbox::to_decimal(float) noexcept -> dragonbox::decimal_fp<float>;
template auto dragonbox::to_decimal(double) noexcept -> dragonbox::decimal_fp<double>;
template auto thousands_sep_impl<char>(locale_ref) -> thousands_sep_result<char>;
template auto decimal_point_impl<char>(locale_ref) -> char;

}  // namespace fmt::detail

namespace fmt {

using namespace detail;  // which this class left in version 12
template auto locale_ref::get<std::locale>() const -> std::locale;

}  // namespace fmt
