#include "engine/unit/saved_indexes.h"

#include <algorithm>

#include "base/parallel.h"
#include "engine/unit/views.h"

namespace fatwood {
namespace {

// Less is indexed in a few milliseconds.
constexpr std::size_t smallest_indexed_piece = std::size_t{1} << 20;
constexpr std::uint64_t indexing_memory = std::uint64_t{1} << 30;
constexpr unsigned idle_cores_to_spare = 6;

bool is_first_use(const Preprocessed& view) { return view.reused_pieces < main_pieces(view).size(); }

slicer::SavedIndex find_or_save(Session& session, const Preprocessed& view, std::span<const std::string> library_roots,
                                const Cancellation& cancellation) {
  const std::span<const SavedPiece> pieces = main_pieces(view);
  if (pieces.empty() || !session.options.has_large_store()) return {};
  slicer::SavedIndex index;
  for (const SavedPiece& piece : pieces) {
    if (piece.size > 0) index.pieces.push_back(std::string_view(view.text).substr(piece.offset, piece.size));
  }
  Action action({}, {library_roots.begin(), library_roots.end()}, {}, {"index"});
  action.add_input("pieces", pieces.back().digest);
  const auto save = [&] {
    const std::string bytes = slicer::save_index(view.text, index.pieces, library_roots);
    return bytes.empty() ? ActionResult() : ActionResult{.outputs = {session.store.put_blob(bytes)}};
  };
  Query query(action);
  const ActionResult result = session.find_or_run(query, "indexing the same headers", save, cancellation).result;
  const auto file = result.outputs.empty() ? nullptr : session.blobs->map(session.store, result.outputs[0]);
  return file ? slicer::SavedIndex{std::move(index.pieces), file->text(), file} : slicer::SavedIndex();
}

}  // namespace

std::span<const SavedPiece> main_pieces(const Preprocessed& view) {
  std::span<const SavedPiece> pieces = view.prefix;
  while (!pieces.empty() && pieces.back().size < smallest_indexed_piece) pieces = pieces.first(pieces.size() - 1);
  return pieces;
}

slicer::SavedIndex saved_index(Session& session, const Preprocessed& view, std::span<const std::string> library_roots,
                               const Cancellation& cancellation) {
  return is_first_use(view) ? slicer::SavedIndex() : find_or_save(session, view, library_roots, cancellation);
}

std::future<void> save_indexes_meanwhile(Session& session, const Unit& unit, const Cancellation& cancellation) {
  // A package's files are not edited.
  if (session.request.product == Product::object || std::ranges::none_of(unit.views, is_first_use) ||
      session.executor.room_for(indexing_memory) < idle_cores_to_spare) {
    return {};
  }
  return std::async(std::launch::async, [&, roots = spelled_roots(session.request, unit.plan)] {
    for_each_index(unit.views.size(), 1, [&](std::size_t view) {
      static_cast<void>(find_or_save(session, unit.views[view], roots, cancellation));
    });
  });
}

}  // namespace fatwood
