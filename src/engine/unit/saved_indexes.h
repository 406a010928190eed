#pragma once

#include <future>
#include <span>
#include <string>

#include "engine/steps/session.h"
#include "engine/steps/unit.h"
#include "slicer/saved_index.h"

namespace fatwood {

// The first pieces of a view's prefix, which have most of its text. The small headers after them vary far more.
[[nodiscard]] std::span<const SavedPiece> main_pieces(const Preprocessed& view);

// The index of those, from the store. It is saved once the pieces are used a second time.
[[nodiscard]] slicer::SavedIndex saved_index(Session& session, const Preprocessed& view,
                                             std::span<const std::string> library_roots,
                                             const Cancellation& cancellation);

// With idle cores they are saved beside the first compile, so that the first edit is as quick as later ones.
[[nodiscard]] std::future<void> save_indexes_meanwhile(Session& session, const Unit& unit,
                                                       const Cancellation& cancellation);

}  // namespace fatwood
