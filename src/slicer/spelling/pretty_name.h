#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fatwood::slicer {

// `name<...>` in a function's name.
struct TemplateId {
  std::string_view text;  // with its qualifier
  std::string_view name;
  std::vector<std::string_view> tokens;      // from the name on
  std::vector<std::string> qualified_names;  // its own and those among its arguments, without template arguments
  bool may_be_dependent = false;             // it stands in the signature of a template
};

// What GCC makes of __PRETTY_FUNCTION__, such as `void a::B<T>::f(C<int>) [with T = D<char>]`.
struct PrettyName {
  std::string scope;  // `a::B`
  // But for `B<T>` itself, which is spelled as in its definition.
  std::vector<TemplateId> specializations;
};

// Any text may be given. The result points into it.
[[nodiscard]] PrettyName read_pretty_name(std::string_view text);

}  // namespace fatwood::slicer
