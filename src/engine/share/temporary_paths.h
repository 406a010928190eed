#pragma once

#include <string>
#include <string_view>

// pip, uv and the build backends work in folders that have random names, and are gone when they end.
namespace fatwood {

// The path with the random letters of each such folder replaced by question marks.
[[nodiscard]] std::string without_random_names(std::string_view path);

// As far as the last such folder; empty if there is none.
[[nodiscard]] std::string_view temporary_part(std::string_view path);

// Whether it lies in a temporary folder of pip, uv or `build`. No program runs before that folder is gone.
[[nodiscard]] bool is_an_installers(std::string_view path);

}  // namespace fatwood
