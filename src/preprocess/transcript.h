#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace fatwood::preprocess {

// The file and flags of a line marker.
struct MarkerFile {
  std::string_view quoted_name;
  std::string_view flags;  // "", " 3" or " 3 4"

  friend bool operator==(const MarkerFile&, const MarkerFile&) = default;
};

// Where the macros of -D and the headers of -include come from. Compilers have several names for it.
constexpr MarkerFile command_line{.quoted_name = "\"<command-line>\""};

struct Event {
  enum class Kind : std::uint8_t { text, define, undefine, include, enter, leave };

  Kind kind = Kind::text;
  std::uint32_t visit = 0;  // in which it happens, or which is entered or left
  std::uint32_t line = 0;   // for `enter`, this and the place are the #include's
  std::uint32_t line_count = 0;
  MarkerFile place;
  std::string_view text;  // whole lines, with their line feeds

  [[nodiscard]] bool changes_macro() const { return kind == Kind::define || kind == Kind::undefine; }
  // For `define` and `undefine`.
  [[nodiscard]] std::string_view macro() const;
};

// One pass of the preprocessor through a file.
struct Visit {
  MarkerFile place;
  bool forced = false;  // by the command line
  std::uint32_t parent = 0;
  std::uint32_t end = 0;  // the visits after this one and before `end` are nested in it
  std::size_t enter_event = 0;
  std::size_t leave_event = 0;
  std::size_t first_output_line = 0;  // 0 if there is no output
};

// The output of `-E -dD -dI`, which shows each #define, #undef and #include among the tokens. It points into that
// output. Visit 0 is the source.
struct Transcript {
  std::vector<Event> events;
  std::vector<Visit> visits;
  std::string_view directory_marker;         // with -g, the line in which GCC gives its working directory
  bool complete = true;                      // every file that was entered was left
  bool imports = false;                      // there is an #import
  std::vector<std::uint32_t> quoted_visits;  // announced by line markers in a file's own text, and never read
};

// Nothing if the output does not start with a line marker.
[[nodiscard]] std::optional<Transcript> read_transcript(std::string_view output);

}  // namespace fatwood::preprocess
