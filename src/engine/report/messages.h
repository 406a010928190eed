#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fatwood {

// A warning or an error of GCC, Clang, nvcc's front end or MSVC.
struct Message {
  std::string_view file;
  std::string_view place;     // with the line and the column
  std::string_view headline;  // from the word "warning" or "error" to the end of its line
  std::string text;           // with the lines that lead up to it, the quoted source and the notes

  [[nodiscard]] bool is_error() const { return !headline.empty() && !headline.starts_with("warning"); }
  // 0 if it has none.
  [[nodiscard]] std::uint64_t line() const;
  // The headline without its severity.
  [[nodiscard]] std::string_view wording() const;
};

// The first holds whatever came before any message.
[[nodiscard]] std::vector<Message> parse_messages(std::string_view output);

// The file of "file:3:9" or "file(3)".
[[nodiscard]] std::string_view file_of_place(std::string_view place);

}  // namespace fatwood
