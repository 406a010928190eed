#pragma once

#include <span>
#include <string>

#include "engine/steps/session.h"
#include "engine/steps/unit.h"
#include "slicer/saved_index.h"

namespace fatwood {

// The first pieces of a view's prefix, which have most of its text. The small headers after them vary far more.
[[nodiscard]] std::span<const SavedPiece> main_pieces(const Preprocessed& view);

// The index of those, from the store. It is saved there if it is not.
[[nodiscard]] slicer::SavedIndex saved_index(Session& session, const Preprocessed& view,
                                             std::span<const std::string> library_roots,
                                             const Cancellation& cancellation);

}  // namespace fatwood
