#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/steps/session.h"
#include "engine/steps/unit.h"
#include "slicer/slice.h"

namespace fatwood {

// Everything else waits for it, and it is short.
inline constexpr Cost preprocessing_cost{.urgency = 1e6, .memory = std::uint64_t{256} << 20};

// Plans a source and preprocesses its views, side by side. A view may have failed.
[[nodiscard]] Unit prepare_unit(Session& session, std::size_t position, UnitReport& report,
                                const Cancellation& cancellation);

// Preprocesses the unit's views again, as after a change to its text.
void preprocess_views(Session& session, Unit& unit, const Cancellation& cancellation);

// The library roots of the request and the plan, also as the unit's flags spell them, which is how they appear in line
// markers.
[[nodiscard]] std::vector<std::string> spelled_roots(const Request& request, const UnitPlan& plan);

[[nodiscard]] bool is_under_any(std::string_view file, const std::vector<std::string>& roots);

// Whether the test holds anywhere that preprocessed text has the word. It gets the position, and the file as line
// markers name it.
[[nodiscard]] bool any_occurrence(std::string_view text, std::string_view word,
                                  const std::function<bool(std::size_t, std::string_view)>& test);

// Whether a file, named as in line markers and messages, is a library's.
[[nodiscard]] bool is_library_file(std::string_view file, const Unit& unit, const std::vector<std::string>& roots);

// Whether names and numbers may be left out of the host's text, and be written into its object. They may not if that
// has debugging information, or is to be compared.
[[nodiscard]] bool can_be_completed_late(const Session& session, const Unit& unit);

// With the saved indexes, and the bodies that earlier builds with this compiler turned out to need.
[[nodiscard]] slicer::Options slicer_options(Session& session, const Unit& unit, const Cancellation& cancellation);

[[nodiscard]] slicer::IndexedViews index_unit(const Unit& unit, const slicer::Options& options);

// Runs a part of the slicer's work in its turn, as a step of the unit.
void run_slicer(Session& session, const Unit& unit, const std::string& name, const Cancellation& cancellation,
                const std::function<void()>& work);

}  // namespace fatwood
