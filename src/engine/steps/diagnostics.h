#pragma once

#include <cstdint>
#include <functional>
#include <set>
#include <string>
#include <string_view>

namespace fatwood {

// Says whether a file, spelled as in a diagnostic, is library text.
using IsLibrary = std::function<bool(std::string_view file)>;

// A compiler's output for sliced text, without the warnings that only slicing or separate preprocessing can have
// caused, and without their notes.
[[nodiscard]] std::string without_slicing_warnings(std::string_view output, const IsLibrary& is_library);

// The preprocessor's output, without the warnings that the compiler gave again when it read the user's files.
[[nodiscard]] std::string without_repeats(std::string_view earlier, std::string_view later);

// A warning of nvcc's front end that something is not used.
struct Disuse {
  std::string_view file;
  std::uint32_t line = 0;
  std::string_view name;
};
[[nodiscard]] std::string without_disuse(std::string_view output, const std::function<bool(const Disuse&)>& is_dropped);

// What ptxas said of several modules, as it would of one.
[[nodiscard]] std::string as_of_one_module(std::string_view outputs);

// The place and the kind of each warning in the user's files. Its words may spell a type in one way or another.
[[nodiscard]] std::set<std::string> users_warnings(std::string_view output, const IsLibrary& is_library);

// Whether a failed step complains of a function that is used and has no body.
[[nodiscard]] bool misses_a_body(std::string_view output);

}  // namespace fatwood
