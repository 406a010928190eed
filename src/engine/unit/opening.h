#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "engine/steps/steps.h"
#include "slicer/slice.h"

namespace fatwood {

// The source must do without the usual slice.
struct OpeningRefused : std::exception {};

// The name under which a workspace has the text of a SeparatedOpening.
inline constexpr const char* separated_opening = "opening.cpp";

// Has cudafe++ read library text that ends with end_of_opening_mark, so that the result serves any source. That has no
// outputs if it would not. Throws OpeningRefused.
[[nodiscard]] ActionResult separate_libraries(Session& session, const Unit& unit, std::string_view purpose,
                                              std::string text, const Cancellation& cancellation);

// What cudafe++ makes of the usual slice's opening. That is an action of its own, which serves all such sources.
class SeparatedOpening {
 public:
  SeparatedOpening(Session& session, const Unit& unit, const slicer::Slice& slice)
      : session_(session), unit_(unit), slice_(slice) {}

  // Any thread may ask. Throws OpeningRefused.
  [[nodiscard]] std::string_view text(const Cancellation& cancellation);
  [[nodiscard]] const Inputs& inputs() const { return inputs_; }

 private:
  Session& session_;
  const Unit& unit_;
  const slicer::Slice& slice_;
  std::mutex mutex_;
  std::optional<MappedFile> text_;
  Inputs inputs_;
};

// Of a text that cudafe++ has written: its opening, and the rest. Throws OpeningRefused.
[[nodiscard]] std::pair<std::string_view, std::string_view> split_after_opening(std::string_view text);

// That text with another opening.
[[nodiscard]] std::string with_opening(std::string_view opening, std::string_view text);

}  // namespace fatwood
