#include "engine/unit/saved_indexes.h"

namespace fatwood {
namespace {

// Less is indexed in a few milliseconds.
constexpr std::size_t smallest_indexed_piece = std::size_t{1} << 20;

}  // namespace

std::span<const SavedPiece> main_pieces(const Preprocessed& view) {
  std::span<const SavedPiece> pieces = view.prefix;
  while (!pieces.empty() && pieces.back().size < smallest_indexed_piece) pieces = pieces.first(pieces.size() - 1);
  return pieces;
}

slicer::SavedIndex saved_index(Session& session, const Preprocessed& view, std::span<const std::string> library_roots,
                               const Cancellation& cancellation) {
  const std::span<const SavedPiece> pieces = main_pieces(view);
  if (pieces.empty() || !session.options.has_large_store()) return {};
  // A package's files are not edited, and have no core to be sliced too.
  if (session.request.product == Product::object && view.reused_pieces < pieces.size()) return {};
  slicer::SavedIndex index;
  for (const SavedPiece& piece : pieces) {
    if (piece.size > 0) index.pieces.push_back(view.text().substr(piece.offset, piece.size));
  }
  Action action({}, {library_roots.begin(), library_roots.end()}, {}, {"index"});
  action.add_input("pieces", pieces.back().digest);
  const auto save = [&] {
    const std::string bytes = slicer::save_index(view.text(), index.pieces, library_roots);
    return bytes.empty() ? ActionResult() : ActionResult{.outputs = {session.store.put_blob(bytes)}};
  };
  Query query(action);
  const ActionResult result = session.find_or_run(query, "indexing the same headers", save, cancellation).result;
  const auto file = result.outputs.empty() ? nullptr : session.blobs->map(session.store, result.outputs[0]);
  return file ? slicer::SavedIndex{std::move(index.pieces), file->text(), file} : slicer::SavedIndex();
}

}  // namespace fatwood
