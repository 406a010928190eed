#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace fatwood {

// A source that only declares functions with torch's usual types, and gives them to pybind11.
struct PlainBinding {
  // The same without any name. All such sources with the same signatures have this text.
  std::string nameless;
  std::vector<std::pair<std::string, std::string>> functions;  // each one's name in that text, and its own
  std::vector<std::pair<std::string, std::string>> strings;    // each array in that text, and what belongs into it
  std::vector<std::string> parameters;                         // their names
  std::string declarations;                                    // as they are written
  std::string definitions;                                     // likewise, to the end
};

// Nothing for any other source. It knows of no macro and no keyword.
[[nodiscard]] std::optional<PlainBinding> read_plain_binding(std::string_view source);

}  // namespace fatwood
