// The compiled part of fmt, for the libraries that are loaded into a target, whose machine need not have it.

#include <fmt/format-inl.h>

namespace fmt::detail {
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
} // namespace fmt::detail
