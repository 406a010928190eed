#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "preprocess/transcript.h"

namespace fatwood::preprocess {

// Writes preprocessed text with only the line markers that its tokens need, so that the bytes do not show which files
// were skipped, or where one run of the compiler ended and the next began. Places must outlive it.
class TextWriter {
 public:
  explicit TextWriter(bool with_macros) : with_macros_(with_macros) {}

  // Starts the text: compilers take the name of the unit from its first line.
  void begin(const MarkerFile& source, std::string_view directory_marker);

  // Writes the tokens from one event on, except for those inside the visits that are `cut`.
  void write(const Transcript& transcript, std::size_t first_event, const std::vector<bool>& cut);

  // Writes one included file, from the line of its #include to the line after.
  void write_visit(const Transcript& transcript, const Visit& visit);

  // The markers before and after a piece that was included at that place and line.
  void enter_piece(const MarkerFile& place, std::size_t line) { mark(place, line); }
  void leave_piece(const MarkerFile& place, std::size_t line) { return_to(place, line); }

  void reserve(std::size_t size) { text_.reserve(size); }
  [[nodiscard]] std::string take_text() { return std::exchange(text_, {}); }
  // If one included file is all that was written: its text, without the markers that say who included it.
  [[nodiscard]] std::string_view piece() const;

 private:
  struct Inclusion {
    MarkerFile includer;
    std::size_t line;
    MarkerFile file;
  };

  void mark(const MarkerFile& place, std::size_t line, std::string_view step = "");
  void move_to(const MarkerFile& place, std::size_t line);
  void return_to(const MarkerFile& includer, std::size_t line);
  void write_lines(const Event& event);
  void write_event(const Transcript& transcript, const Event& event);

  bool with_macros_;
  std::string text_;
  MarkerFile place_;
  std::size_t line_ = 0;
  std::vector<Inclusion> inclusions_;
  std::size_t announced_ = 0;  // how many of them have their marker
};

}  // namespace fatwood::preprocess
