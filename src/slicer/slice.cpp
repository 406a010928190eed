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
#include "slicer/mark/roots.h"
#include "slicer/missing_bodies.h"
#include "slicer/shadows.h"
#include "slicer/spelling/first_mention.h"
#include "slicer/spelling/observers.h"
#include "slicer/spelling/pretty_name.h"
#include "slicer/suspects.h"
#include "slicer/usual/usual_code.h"
#include "slicer/usual/usual_slice.h"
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

SavedIndex saved_for(const Options& options, std::size_t view) {
  return options.saved.empty() ? SavedIndex() : options.saved.at(view);
}

using Identities = std::vector<std::pair<std::size_t, DeclarationId>>;

}  // namespace

struct Slice::State {
  [[nodiscard]] Purpose purpose_of(std::size_t view) const {
    const bool is_device = (options.cuda || options.hip) && view > 0;
    return {.cuda = options.cuda,
            .hip = options.hip,
            .device = is_device,
            .optimised = options.optimised && view == 0,
            .gcc = options.gcc && view == 0,
            .checks = !is_device,
            .own_core = options.own_core,
            .core = view == 0 ? std::span(options.core) : std::span<const DeclarationId>()};
  }

  void mark_anew(std::size_t view, const Purpose& purpose, bool keeps_users_code = true) {
    views[view] = std::make_unique<IndexedView>(*texts[view], purpose);
    Marker& marker = views[view]->marker;
    marker.keep_bodies(options.needed_bodies);
    if (options.keeps_device_bodies && view > 0) marker.stop_guessing_for_device();
    if (options.keeps_all_bodies) marker.keep_all_bodies();
    if (keeps_users_code) marker.keep_users_host_code();
    marker.run();
  }

  void start() {
    identities.clear();
    why_host_is_whole.clear();
    has_all_bodies = is_shrunk = false;
    mark_first();
    // nvcc's front ends suggest nothing.
    if (!options.cuda && !options.hip) misspellings = likely_misspellings(views.at(0)->index);
    if (!misspellings.empty() && keep_suspects(*views[0], {.unknown = misspellings, .suggests = true}))
      is_usual = false;
    mark_and_cut();
    const Marker& marker = hosts_view().marker;
    core_functions.clear();
    for (DeclarationId id = 0; id < views[0]->index.declarations.size(); ++id) {
      if (marker.is_in_core(id) && marker[id].need >= Need::named && marker.guess().runs(id))
        core_functions.push_back(id);
    }
  }

  // With markers that can go on.
  State& live() {
    if (is_shrunk) start();
    return *this;
  }

  void mark_first() {
    std::vector<bool> keeps_users_code(views.size(), true);
    for (std::size_t i = 1; i < views.size(); ++i) {
      const Agreement agreement = agreement_between(texts[0]->index, texts[i]->index);
      // Clang is given the user's files as they were written.
      keeps_users_code[i] = !agreement.on_host_code || options.hip || options.keeps_users_code;
      kernels_read_alike |= agreement.on_kernels;
    }
    const bool tries_usual = may_be_usual(texts[0]->index, purpose_of(0));
    for_each_index(views.size() + (tries_usual && options.cuda ? 1 : 0), 1, [&](std::size_t i) {
      if (i == views.size()) return mark_anew(0, {.cuda = true, .device = true});
      if (i > 0 || !tries_usual) return mark_anew(i, purpose_of(i), keeps_users_code[i]);
      usual = mark_as_usual(*texts[0], purpose_of(0), options.needed_bodies);
    });
    if (usual) keep_shadows(*usual);
    is_usual = usual != nullptr && (!options.cuda || cut_opening());
    if (tries_usual && !is_usual) drop_opening(true);
    if (is_usual && !options.cuda) views[0] = std::move(usual);
  }

  void keep_shadows(IndexedView& host) {
    for (std::size_t i = 1; options.cuda && i < views.size(); ++i) keep_shadows_of(*views[i], host);
  }

  bool cut_opening() {
    if (library_may_launch(usual->index, usual->marker, usual->purpose) || !cut(*usual).empty()) return false;
    add_end_of_opening(*usual);
    return true;
  }

  static void add_end_of_opening(IndexedView& view) {
    const Position at = end_of_opening(view.index);
    add_cuts(view.cuts, {{{at, at}, "extern int " + std::string(end_of_opening_mark), true}});
  }

  bool drop_opening(bool in_any_case = false) {
    is_usual = false;
    if (std::exchange(usual, nullptr) == nullptr && !in_any_case) return false;
    mark_anew(0, purpose_of(0));
    return true;
  }

  [[nodiscard]] IndexedView& hosts_view() const { return usual ? *usual : *views.at(0); }

  // Returns why GCC must have all of a CUDA file's text; empty if it need not.
  static std::string cut(IndexedView& view) {
    view.tagged = tagged_members(view.index, view.marker);
    // nvcc itself compiles preprocessed text.
    if (!view.purpose.cuda) refuse_observers_of_columns(view.index, view.marker);
    std::vector<DeclarationId> probed;
    try {
      if (view.purpose.gcc) probed = observers_of_spelling(view.index, view.marker);
    } catch (const CannotSlice& refusal) {
      if (!view.purpose.cuda) throw;
      return refusal.what();
    }
    view.cuts = cuts_for(view.index, view.marker, view.tagged, probed);
    return {};
  }

  void mark_and_cut() {
    mark();
    if (!usual) keep_shadows(*views[0]);
    for_each_index(views.size(), 1, [&](std::size_t i) {
      if (std::string reason = cut(*views[i]); !reason.empty()) why_host_is_whole = std::move(reason);
    });
    if (!why_host_is_whole.empty()) {
      const Range appendix = views[0]->text.appendix();
      views[0]->cuts.assign(appendix.empty() ? 0 : 1, {appendix});
      // The host's object no longer tells which bodies are missed, and those may instantiate kernels.
      if (!identities.empty() && !has_all_bodies) return keep_all_bodies();
    }
    if (usual) add_end_of_opening(*views[0]);
    late_lines = options.late_lines ? add_line_table(views[0]->index, views[0]->cuts) : LateLines();
    // The devices emit none of that code, but their steps' keys have it.
    for (std::size_t view = 1; view < views.size() && !late_lines.numbers.empty(); ++view) {
      static_cast<void>(add_line_table(views[view]->index, views[view]->cuts));
    }
  }

  void keep_all_bodies() {
    drop_opening();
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
      drop_opening();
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

  Options options;
  IndexedViews texts;
  std::vector<std::unique_ptr<IndexedView>> views;
  std::unique_ptr<IndexedView> usual;  // for the host's compiler, if the first view is only for cudafe++
  bool is_usual = false;
  bool is_shrunk = false;
  std::vector<DeclarationId> core_functions;
  std::vector<Identities> identities;  // empty until the views are marked as one
  bool kernels_read_alike = false;
  std::string why_host_is_whole;
  std::set<std::string> misspellings;  // whose like are kept already
  bool has_all_bodies = false;
  LateLines late_lines;
};

bool is_keyword(std::string_view word) {
  const Word known = WordTable().find(word);
  return known != Word::end && !is_identifier(known);
}

bool leaves_free(std::string_view view, const Options& options, std::span<const std::string> names) {
  const IndexedText source(view, options.library_roots, saved_for(options, 0), {});
  const Index& index = source.index;
  return std::ranges::all_of(names, [&](const std::string& name) {
    const Word word = index.text.words().find(name);
    if (word == Word::end) return true;
    if (!is_identifier(word) || !Lookup(index).qualified(word, {.list = {global_scope}}).symbols.empty()) return false;
    // Those could be the same function, and so could a declaration in a body.
    return std::ranges::none_of(index.declarations, [&](const Declaration& other) {
      if (other.name == word && (other.traits.c_linkage || other.traits.is_friend)) return true;
      const Range code = other.own_text();
      return !other.is_block() && index.text.has(code, word) && (other.traits.user || body_acts_uncalled(index, other));
    });
  });
}

IndexedViews index_views(std::span<const std::string_view> views, const Options& options) {
  IndexedViews indexed(views.size());
  for_each_index(views.size(), 1, [&](std::size_t i) {
    indexed[i] = std::make_shared<IndexedText>(views[i], options.library_roots, saved_for(options, i),
                                               options.may_share && i == 0 ? usual_code() : "");
  });
  return indexed;
}

Slice::Slice(IndexedViews views, const Options& options) : state_(std::make_unique<State>()) {
  state_->options = options;
  state_->views.resize(views.size());
  state_->texts = std::move(views);
  state_->start();
}

Slice::Slice(Slice&&) noexcept = default;
Slice& Slice::operator=(Slice&&) noexcept = default;
Slice::~Slice() = default;

std::string Slice::text(std::size_t view) const {
  const IndexedView& chosen = *state_->views.at(view);
  return write_text(chosen.text, chosen.cuts);
}

const LateLines& Slice::late_lines() const { return state_->late_lines; }

bool Slice::drop_late_lines() {
  state_->options.late_lines = false;
  if (state_->late_lines.numbers.empty()) return false;
  state_->live().mark_and_cut();
  return true;
}

bool Slice::is_usual() const { return state_->is_usual; }

bool Slice::has_opening() const { return state_->usual != nullptr; }

std::string Slice::opening() const { return write_opening(state_->usual->text, state_->usual->cuts); }

bool Slice::drop_opening() {
  if (!has_opening()) return false;
  state_->live().drop_opening();
  state_->mark_and_cut();
  return true;
}

const std::vector<std::uint32_t>& Slice::core_functions() const { return state_->core_functions; }

void Slice::shrink() {
  for (const auto& view : state_->views) view->marker.finish();
  if (state_->usual) state_->usual->marker.finish();
  state_->is_shrunk = true;
}

std::vector<std::string> Slice::missing_bodies(std::size_t view, std::span<const std::string> undefined_symbols,
                                               std::span<const std::uint32_t> linked) const {
  std::set<std::string> keys;
  if (view > 0 || state_->why_host_is_whole.empty())
    add_missing_bodies(view == 0 ? state_->hosts_view() : *state_->views.at(view), undefined_symbols, linked, keys);
  return {keys.begin(), keys.end()};
}

bool Slice::devices_have_all_definitions(const std::string& symbol) const {
  return std::ranges::all_of(std::span(state_->views).subspan(1),
                             [&](const auto& view) { return has_all_definitions(*view, symbol); });
}

std::multimap<std::string, std::string> Slice::doubtful_spellings(std::span<const std::string_view> functions) const {
  return slicer::doubtful_spellings(state_->views.at(0)->index, functions);
}

bool Slice::is_in_standard_library(std::string_view function) {
  const std::string scope = read_pretty_name(function).scope;
  return is_standard_namespace(std::string_view(scope).substr(0, scope.find(':')));
}

bool Slice::has_probe(std::string_view symbol) { return symbol.find(spelling_probe) != std::string_view::npos; }

bool Slice::speaks_of_shells(std::string_view output) { return output.find(shell_tag) != std::string_view::npos; }

std::vector<std::string_view> Slice::library_text() const {
  const Text& text = state_->views.at(0)->text;
  const std::span<const LineMarker> markers = text.markers();
  std::vector<std::string_view> pieces;
  for (std::size_t at = 0; at < markers.size(); ++at) {
    const Position end = at + 1 < markers.size() ? markers[at + 1].first_token : text.all().end;
    if (text.inclusions()[markers[at].inclusion].library)
      pieces.push_back(text.spelling({markers[at].first_token, end}));
  }
  return pieces;
}

bool Slice::kernels_read_alike() const { return state_->kernels_read_alike; }

std::string Slice::unused_names() const { return slicer::unused_names(state_->texts.at(0)->index); }

HostName Slice::host_name_at(std::string_view file, std::uint32_t line, std::string_view name) const {
  HostName kind = HostName::in_every_view;
  for (const auto& view : std::span(state_->views).subspan(1)) {
    kind = cut_name_at({view->index, view->cuts}, quote_file_name(file), line, name);
    if (kind == HostName::in_every_view) break;
  }
  return kind;
}

void Slice::keep_users_code() {
  for (const auto& view : state_->live().views) view->marker.keep_users_host_code();
  state_->mark_and_cut();
}

Kernels Slice::kernels(std::size_t view, bool positions) const {
  const IndexedView& chosen = *state_->views.at(view);
  return {{chosen.index, chosen.cuts}, positions};
}

void Slice::widen(std::span<const std::string> bodies) {
  state_->live().drop_opening();
  for (const auto& view : state_->views) view->marker.restore_bodies(bodies);
  state_->mark_and_cut();
}

bool Slice::restore_suspects(std::size_t view, Complaint complaint) {
  for (const std::string& name : state_->live().misspellings) complaint.unknown.erase(name);
  const bool lacks_bodies = view == 0 && !complaint.in_library.empty() && state_->drop_opening();
  const bool found = keep_suspects(*state_->views.at(view), complaint) || lacks_bodies;
  state_->is_usual &= !found || has_opening();
  if (found) state_->mark_and_cut();
  return found;
}

void Slice::keep_hosts_text(std::string reason) {
  state_->live().drop_opening();
  state_->why_host_is_whole = std::move(reason);
  state_->mark_and_cut();
}

const std::string& Slice::why_host_is_whole() const { return state_->why_host_is_whole; }

void Slice::widen_fully() { state_->live().keep_all_bodies(); }

std::string Slice::explain(std::string_view name) const {
  // The host's view keeps the most, so a device's speaks only of names that the host's lacks.
  for (const auto& view : state_->live().views) {
    std::string answer = explain_name(view == state_->views[0] ? state_->hosts_view() : *view, name);
    if (!answer.empty()) return answer;
  }
  return "Nothing called " + std::string(name) + " is declared.\n";
}

Statistics Slice::statistics() const {
  Statistics sum;
  if (state_->views.empty()) return sum;
  const IndexedView& view = state_->hosts_view();
  sum.kept_tokens = sum.tokens = view.text.all().end - view.text.all().begin;
  for (const Cut& cut : view.cuts) {
    if (view.text.all().contains(cut.tokens.begin)) sum.kept_tokens -= cut.tokens.end - cut.tokens.begin;
  }
  for (DeclarationId id = 0; id < view.index.declarations.size(); ++id) {
    const Mark& mark = view.marker[id];
    sum.stripped_bodies +=
        mark.need != Need::nothing && view.index.declarations[id].has_body() && !mark.has_body ? 1 : 0;
  }
  return sum;
}

}  // namespace fatwood::slicer
