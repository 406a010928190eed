#include "slicer/slice.h"

#include <algorithm>
#include <atomic>
#include <set>

#include "base/cpp_text.h"
#include "base/parallel.h"
#include "slicer/agreement.h"
#include "slicer/emit/tags.h"
#include "slicer/emit/writer.h"
#include "slicer/explain.h"
#include "slicer/kernels/definitions.h"
#include "slicer/late_lines.h"
#include "slicer/mark/launches.h"
#include "slicer/missing_bodies.h"
#include "slicer/spelling/first_mention.h"
#include "slicer/spelling/observers.h"
#include "slicer/suspects.h"
#include "slicer/view.h"

namespace fatwood::slicer {
namespace {

// The same for a declaration in every view. Two that share one are merely both kept.
std::size_t identity(const IndexedView& view, DeclarationId id) {
  const Declaration& declaration = view.index.declarations[id];
  const Location where =
      view.text.locate(declaration.name_at == nowhere ? declaration.text.begin : declaration.name_at);
  constexpr std::size_t mix = 0x9e3779b97f4a7c15;
  const std::hash<std::string_view> hash;
  std::size_t sum = hash(where.marker->file) * mix + where.line;
  sum = sum * mix + hash(view.text.words().spelling(declaration.name));
  sum = sum * mix + hash(view.text.words().spelling(view.index.scopes[declaration.context].name));
  return sum * mix + static_cast<std::size_t>(declaration.kind);
}

// Whether the variable that is named here has numbers at most for its bounds and its value.
bool is_inert(const Text& text, Position name) {
  Position at = name + 1;
  while (text[at] == Word::literal || text[at] == Word::assign || text[at] == Word::open_square ||
         text[at] == Word::close_square) {
    ++at;
  }
  return text[at] == Word::semicolon || text[at] == Word::comma;
}

HostName cut_name_at(const KeptText& kept, std::string_view file, std::uint32_t line, std::string_view name) {
  const Text& text = kept.index.text;
  const Word word = text.words().find(name);
  for (const Declaration& declaration : kept.index.declarations) {
    if (!declaration.traits.user || declaration.is_block() || kept.has(declaration.text.end - 1)) continue;
    for (Position at = declaration.text.begin; at < declaration.text.end; ++at) {
      if (text[at] != word || text.locate(at).line != line || text.locate(at).marker->file != file) continue;
      const bool has_plain_type = text[at - 1] == Word::builtin_type || text[at - 1] == Word::star ||
                                  is_listed("size_t int32_t int64_t uint32_t uint64_t", text.spelling(at - 1));
      const bool is_plain =
          (has_plain_type && is_inert(text, at)) || (at == declaration.name_at && declaration.has_body());
      return is_plain ? HostName::plain : HostName::other;
    }
  }
  return HostName::in_every_view;
}

using Identities = std::vector<std::pair<std::size_t, DeclarationId>>;

}  // namespace

struct Slice::State {
  void mark_and_cut() {
    mark();
    for_each_index(views.size(), 1, [&](std::size_t i) {
      IndexedView& view = *views[i];
      view.tagged = tagged_members(view.index, view.marker);
      // nvcc itself compiles preprocessed text.
      if (!view.purpose.cuda) refuse_observers_of_columns(view.index, view.marker);
      std::vector<DeclarationId> probed;
      try {
        if (view.purpose.gcc) probed = observers_of_spelling(view.index, view.marker);
      } catch (const CannotSlice& refusal) {
        if (!view.purpose.cuda) throw;
        why_host_is_whole = refusal.what();
      }
      view.cuts.clear();
      if (i > 0 || why_host_is_whole.empty()) view.cuts = cuts_for(view.index, view.marker, view.tagged, probed);
    });
    // The host's object no longer tells which bodies are missed, and those may instantiate kernels.
    if (!why_host_is_whole.empty() && !identities.empty() && !has_all_bodies) return keep_all_bodies();
    late_lines.clear();
    if (has_line_table) late_lines = add_line_table(views[0]->index, views[0]->cuts);
  }

  void keep_all_bodies() {
    has_all_bodies = true;
    for (const auto& view : views) view->marker.keep_all_bodies();
    mark_and_cut();
  }

  void mark() {
    if (identities.empty()) {
      std::atomic<bool> launches = false;
      for_each_index(views.size(), 1, [&](std::size_t i) {
        views[i]->marker.run();
        if (views.size() > 1 && library_may_launch(views[i]->index, views[i]->marker, views[i]->purpose))
          launches = true;
      });
      if (!launches) return;
      prepare_union();
    }
    mark_union();
  }

  void prepare_union() {
    identities.resize(views.size());
    for_each_index(views.size(), 1, [&](std::size_t i) {
      IndexedView& view = *views[i];
      view.marker.keep_host_code();
      for (DeclarationId id = 0; id < view.index.declarations.size(); ++id) {
        if (!view.index.declarations[id].is_block()) identities[i].emplace_back(identity(view, id), id);
      }
      std::sort(identities[i].begin(), identities[i].end());
    });
  }

  // A kernel template that one view instantiates and another does not would build, and launch nothing. So each view
  // keeps what any view keeps.
  void mark_union() {
    using Raised = std::vector<std::pair<std::size_t, Need>>;
    std::vector<Raised> received(views.size());
    for (;;) {
      std::vector<Raised> sent(views.size());
      for_each_index(views.size(), 1, [&](std::size_t i) {
        Marker& marker = views[i]->marker;
        for (std::size_t from = 0; from < views.size(); ++from) {
          if (from == i) continue;
          for (const auto& [key, need] : received[from]) raise_counterparts(i, key, need);
        }
        marker.run();
        for (const DeclarationId id : marker.take_raised()) {
          if (marker[id].need >= Need::named) sent[i].emplace_back(identity(*views[i], id), marker[id].need);
        }
      });
      if (std::all_of(sent.begin(), sent.end(), [](const Raised& raised) { return raised.empty(); })) return;
      received = std::move(sent);
    }
  }

  void raise_counterparts(std::size_t view, std::size_t key, Need need) {
    const Identities& list = identities[view];
    for (auto at = std::lower_bound(list.begin(), list.end(), std::pair(key, DeclarationId{0}));
         at != list.end() && at->first == key; ++at) {
      views[view]->marker.raise(at->second, need,
                                {none, "another view of the file, the host's or a device's, needs it"});
    }
  }

  std::vector<std::unique_ptr<IndexedView>> views;
  std::vector<Identities> identities;  // empty until the views are marked as one
  bool kernels_read_alike = false;
  std::string why_host_is_whole;
  std::set<std::string> misspellings;  // whose like are kept already
  bool has_all_bodies = false;
  bool has_line_table = false;
  std::vector<std::uint32_t> late_lines;
};

bool is_keyword(std::string_view word) {
  const Word known = WordTable().find(word);
  return known != Word::end && !is_identifier(known);
}

Slice::Slice(std::span<const std::string_view> views, const Options& options) : state_(std::make_unique<State>()) {
  state_->views.resize(views.size());
  state_->has_line_table = options.late_lines;
  for_each_index(views.size(), 1, [&](std::size_t i) {
    const Purpose purpose{.cuda = options.cuda,
                          .hip = options.hip,
                          .device = (options.cuda || options.hip) && i > 0,
                          .optimised = options.optimised && i == 0,
                          .gcc = options.gcc && i == 0};
    state_->views[i] = std::make_unique<IndexedView>(views[i], options.library_roots, purpose);
    state_->views[i]->marker.keep_bodies(options.needed_bodies);
    if (options.keeps_device_bodies && purpose.device) state_->views[i]->marker.stop_guessing_for_device();
  });
  for (std::size_t i = 1; i < views.size(); ++i) {
    const Agreement agreement = agreement_between(state_->views[0]->index, state_->views[i]->index);
    // Clang is given the user's files as they were written.
    if (!agreement.on_host_code || options.hip || options.keeps_users_code)
      state_->views[i]->marker.keep_users_host_code();
    state_->kernels_read_alike |= agreement.on_kernels;
  }
  // nvcc's front ends suggest nothing.
  if (!options.cuda && !options.hip) state_->misspellings = likely_misspellings(state_->views.at(0)->index);
  if (!state_->misspellings.empty()) {
    state_->mark();
    keep_suspects(*state_->views[0], {.unknown = state_->misspellings, .suggests = true});
  }
  state_->mark_and_cut();
}

Slice::Slice(Slice&&) noexcept = default;
Slice& Slice::operator=(Slice&&) noexcept = default;
Slice::~Slice() = default;

std::string Slice::text(std::size_t view) const {
  const IndexedView& chosen = *state_->views.at(view);
  return write_text(chosen.text, chosen.cuts);
}

const std::vector<std::uint32_t>& Slice::late_lines() const { return state_->late_lines; }

bool Slice::drop_late_lines() {
  state_->has_line_table = false;
  if (state_->late_lines.empty()) return false;
  state_->mark_and_cut();
  return true;
}

bool Slice::leaves_free(std::string_view name) const {
  const Index& index = state_->views.at(0)->index;
  const Word word = index.text.words().find(name);
  if (word == Word::end) return true;
  if (!is_identifier(word) || !Lookup(index).qualified(word, {.list = {global_scope}}).symbols.empty()) return false;
  // Those could be the same function.
  return std::ranges::none_of(index.declarations, [&](const Declaration& other) {
    return other.name == word && (other.traits.c_linkage || other.traits.is_friend);
  });
}

std::vector<std::string> Slice::missing_bodies(std::size_t view, std::span<const std::string> undefined_symbols) const {
  std::set<std::string> keys;
  if (view > 0 || state_->why_host_is_whole.empty())
    add_missing_bodies(*state_->views.at(view), undefined_symbols, keys);
  return {keys.begin(), keys.end()};
}

std::multimap<std::string, std::string> Slice::doubtful_spellings(std::span<const std::string_view> functions) const {
  return slicer::doubtful_spellings(state_->views.at(0)->index, functions);
}

bool Slice::has_probe(std::string_view symbol) { return symbol.find(spelling_probe) != std::string_view::npos; }

std::vector<std::string_view> Slice::library_text() const {
  const Text& text = state_->views.at(0)->text;
  const std::vector<LineMarker>& markers = text.markers();
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; at < markers.size(); ++at) {
    const Position end = at + 1 < markers.size() ? markers[at + 1].first_token : text.all().end;
    if (text.inclusions()[markers[at].inclusion].library)
      pieces.push_back(text.spelling({markers[at].first_token, end}));
  }
  return pieces;
}

bool Slice::kernels_read_alike() const { return state_->kernels_read_alike; }

HostName Slice::host_name_at(std::string_view file, std::uint32_t line, std::string_view name) const {
  HostName kind = HostName::in_every_view;
  for (const auto& view : std::span(state_->views).subspan(1)) {
    kind = cut_name_at({view->index, view->cuts}, quote_file_name(file), line, name);
    if (kind == HostName::in_every_view) break;
  }
  return kind;
}

void Slice::keep_users_code() {
  for (const auto& view : state_->views) view->marker.keep_users_host_code();
  state_->mark_and_cut();
}

Kernels Slice::kernels(std::size_t view, bool positions) const {
  const IndexedView& chosen = *state_->views.at(view);
  return {{chosen.index, chosen.cuts}, positions};
}

void Slice::widen(std::span<const std::string> bodies) {
  for (const auto& view : state_->views) view->marker.restore_bodies(bodies);
  state_->mark_and_cut();
}

bool Slice::restore_suspects(std::size_t view, Complaint complaint) {
  for (const std::string& name : state_->misspellings) complaint.unknown.erase(name);
  const bool found = keep_suspects(*state_->views.at(view), complaint);
  if (found) state_->mark_and_cut();
  return found;
}

void Slice::keep_hosts_text(std::string reason) {
  state_->why_host_is_whole = std::move(reason);
  state_->mark_and_cut();
}

const std::string& Slice::why_host_is_whole() const { return state_->why_host_is_whole; }

void Slice::widen_fully() { state_->keep_all_bodies(); }

std::string Slice::explain(std::string_view name) const {
  // The host's view keeps the most, so a device's speaks only of names that the host's lacks.
  for (const auto& view : state_->views) {
    std::string answer = explain_name(*view, name);
    if (!answer.empty()) return answer;
  }
  return "Nothing called " + std::string(name) + " is declared.\n";
}

Statistics Slice::statistics() const {
  Statistics sum;
  if (state_->views.empty()) return sum;
  const IndexedView& view = *state_->views.front();
  sum.kept_tokens = sum.tokens = view.text.all().end - view.text.all().begin;
  for (const Cut& cut : view.cuts) sum.kept_tokens -= cut.tokens.end - cut.tokens.begin;
  for (DeclarationId id = 0; id < view.index.declarations.size(); ++id) {
    const Mark& mark = view.marker[id];
    sum.stripped_bodies +=
        mark.need != Need::nothing && view.index.declarations[id].has_body() && !mark.has_body ? 1 : 0;
  }
  return sum;
}

}  // namespace fatwood::slicer
