#include "preprocess/joined.h"

#include <algorithm>
#include <deque>
#include <span>

#include "base/cpp_text.h"
#include "base/system.h"
#include "preprocess/forecast.h"
#include "preprocess/layer_builder.h"
#include "preprocess/resume.h"
#include "preprocess/text_writer.h"

namespace fatwood::preprocess {
namespace {

constexpr std::uint64_t layer_version = 4;  // of the rules that make a layer, and of its text

Digest base_digest(const Context& context) {
  Hasher hasher;
  hasher.add(layer_version).add(context.job.compiler_fingerprint).add(context.job.compiler);
  hasher.add(std::uint64_t{context.job.keep_macros});
  hasher.add(context.flags.key).add(context.flags.per_build_macros).add(context.facts.predefined_macros);
  // These make system folders. CPATH is like -I, and counts by what is found through it.
  for (const char* name : {"CPLUS_INCLUDE_PATH", "C_INCLUDE_PATH"}) hasher.add(variable(context.job.environment, name));
  return hasher.finish();
}

// Where a layer's lookups look in vain, if they end where they did. Its inputs must hold. Checking those places is much
// quicker than the lookups, so they are kept for each search path.
std::optional<Inputs> repeat_lookups(const Digest& key, const Layer& layer, const Context& context) {
  constexpr std::string_view kind = "misses";
  const SearchPath& search_path = context.facts.search_path;
  Hasher hasher;
  hasher.add(key).add(layer.resolution).add(search_path.missing).add(search_path.first_for_angles);
  for (const Digest& list : layer.inputs.lists) hasher.add(list);
  for (const SearchPath::Folder& folder : search_path.folders) hasher.add(folder.path).add(folder.spelling);
  const Digest memo = hasher.finish();
  if (const auto list = Digest::from_hex(context.store.read_record(kind, memo).value_or(""))) {
    if (!first_change({&*list, 1}, context.store, context.files)) return Inputs{.lists = {*list}};
  }
  InputList misses;
  Resolver resolver(search_path, context.files, &misses);
  if (resolve_all(layer.lookups, resolver) != layer.resolution) return std::nullopt;
  const Digest list = misses.save(context.store);
  context.store.put_record(kind, memo, list.hex());
  return Inputs{.lists = {list}};
}

// The parts of a joined text.
class Parts {
 public:
  void add(std::string text) { add(SplicedText::Part{own_.emplace_back(std::move(text))}); }

  // A line of blanks before its marker has a large piece begin on a page, so that it need not be copied.
  void add_piece(std::string marker, std::string_view piece, const fs::path& file) {
    constexpr std::size_t large = std::size_t{256} << 10;
    const std::size_t gap = -(size_ + marker.size()) % page_size();
    if (piece.size() >= large && gap > 0) add(std::string(gap - 1, ' ') + '\n');
    add(std::move(marker));
    add({piece, file});
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] SplicedText joined() const { return SplicedText(parts_); }

 private:
  void add(SplicedText::Part part) {
    size_ += part.bytes.size();
    parts_.push_back(std::move(part));
  }

  std::deque<std::string> own_;
  std::vector<SplicedText::Part> parts_;
  std::size_t size_ = 0;
};

class Joiner {
 public:
  Joiner(const Context& context, const SourceText& source)
      : context_(context),
        source_(source),
        opening_(source.opening()),
        prefix_(base_digest(context), context.facts.is_clang, context.files) {}

  Preprocessed run() {
    while (done_ < opening_.size() && take_next_header()) ++done_;
    if (needs_whole_ || pieces_.empty()) return {.why_whole = stop_reason_};

    const std::size_t directives_done = opening_[done_ - 1].directives_done;
    Remainder rest{.text = source_.copy_without(directives_done),
                   .includes = source_.includes_after(directives_done),
                   .source = &source_.facts()};
    for (const OpeningHeader& header : std::span(opening_).subspan(done_)) {
      if (header.forced) rest.forced.push_back(header.lookup.header.name);
    }
    const Resumed run = resume(context_, prefix_, rest);
    if (!run.why_whole.empty()) return {.why_whole = run.why_whole};
    quoted_names_.insert(run.pass->quoted_names_in_macros.begin(), run.pass->quoted_names_in_macros.end());
    for (const std::string& name : quoted_names_) {
      if (context_.resolver.has_file(context_.source_folder(), name))
        return {.why_whole = "a macro may test for " + name};
    }
    run.pass->add_files_to(context_.inputs);
    result_.inputs.add(run.pass->more_inputs);
    return join(run);
  }

 private:
  struct Piece {
    const OpeningHeader* header;
    MappedFile text;
    fs::path file;
    Digest digest;
  };
  struct Saved {
    Layer layer;
    MappedFile text;
  };

  bool stop(std::string reason, bool needs_whole = false) {
    stop_reason_ = std::move(reason);
    needs_whole_ = needs_whole;
    return false;
  }

  // False if the prefix ends before this header.
  bool take_next_header() {
    const OpeningHeader& header = opening_[done_];
    const std::vector<Match> matches = context_.resolver.find(header.lookup);
    if (matches.empty()) return stop(header.lookup.header.name + " is not found", true);
    const Match& match = matches.front();
    if (header.macros.empty() && is_finished(match.path)) return true;

    Hasher hasher;
    hasher.add(prefix_.digest()).add(header.macros).add(std::uint64_t{header.forced}).add(header.lookup.header.name);
    const Digest key = hasher.add(match.path).add(match.folder != nullptr ? match.folder->spelling : "").finish();
    std::optional<Saved> saved = find(key);
    bool reused = true;
    if (!saved) {
      if (!is_worth_saving()) return stop("the source opens with little to save");
      const FileLock lock = context_.store.lock(key, context_.cancellation);
      saved = find(key);
      reused = saved.has_value();
      if (!saved) saved = fetch(key);
      if (!saved) saved = build(key, header);
      if (!saved) return stop(match.path + " could not be preprocessed alone", true);
    }
    Layer& layer = saved->layer;
    if (!layer.why_unsaved.empty() && context_.flags.has_sources_macros) throw MacroIsShared();
    if (!layer.why_unsaved.empty()) return stop(layer.why_unsaved, layer.needs_whole);

    result_.inputs.add(layer.inputs);
    result_.reused_pieces += reused ? 1 : 0;
    quoted_names_.insert(layer.quoted_names_in_macros.begin(), layer.quoted_names_in_macros.end());
    const Digest before = pieces_.empty() ? Digest{} : pieces_.back().digest;
    const Digest digest = saved->text.text().empty() ? before : Hasher().add(before).add(layer.text).finish();
    saved->text.release_pages();
    pieces_.push_back({&header, std::move(saved->text), context_.store.blob_path(layer.text), digest});
    prefix_.add(key, std::move(layer));
    return true;
  }

  // Whether including the file does nothing, for its #pragma once.
  bool is_finished(const std::string& path) {
    const HeaderPointer file = prefix_.has_once_files() ? context_.headers.any_version(path) : nullptr;
    const auto known = file ? prefix_.knows(*file) : std::nullopt;
    if (!known || known->repeat != Repeat::once) return false;
    context_.inputs.add_file(path, file->content, file->settled_identity());
    return true;
  }

  [[nodiscard]] bool is_worth_saving() const {
    std::vector<HeaderSearch> includes;
    for (const OpeningHeader& header : std::span(opening_).subspan(done_)) includes.push_back(header.lookup);
    const std::size_t enough = context_.job.smallest_saved_bytes;
    return forecast(unnoted_, prefix_, includes, enough).new_bytes >= enough;
  }

  // Nothing if its lookups end elsewhere by now.
  [[nodiscard]] std::optional<Saved> with_text(const Digest& key, Layer layer) const {
    const std::optional<Inputs> misses = repeat_lookups(key, layer, context_);
    if (!misses) return std::nullopt;
    layer.inputs.add(*misses);
    auto text = layer.why_unsaved.empty() ? context_.store.read_blob(layer.text) : MappedFile();
    return text ? std::optional(Saved{std::move(layer), std::move(*text)}) : std::nullopt;
  }

  [[nodiscard]] std::optional<Saved> find(const Digest& key) const {
    auto layer = load_layer(context_.store, key);
    const auto still_holds = [&](const Fingerprint& fingerprint) {
      return fingerprint.holds(context_.compiler.surroundings());
    };
    if (!layer || !std::ranges::all_of(layer->inputs.fingerprints, still_holds) ||
        first_change(layer->inputs.lists, context_.store, context_.files)) {
      return std::nullopt;
    }
    return with_text(key, std::move(*layer));
  }

  [[nodiscard]] std::optional<Saved> fetch(const Digest& key) const {
    std::optional<Saved> saved;
    const auto accept = [&](const ActionResult& result) {
      const auto layer = layer_in(context_.store, result);
      saved = layer ? with_text(key, *layer) : std::nullopt;
      if (saved) save_layer(context_.store, key, *layer);
      return saved.has_value();
    };
    if (context_.job.fetch_layer) context_.job.fetch_layer(key, accept);
    return saved;
  }

  [[nodiscard]] std::optional<Saved> build(const Digest& key, const OpeningHeader& header) const {
    const std::int64_t start = now_ns();
    auto layer = build_layer(unnoted_, prefix_, header);
    if (!layer) return std::nullopt;
    save_layer(context_.store, key, *layer);
    if (context_.job.offer_layer) {
      ActionResult result = result_of_layer(context_.store, *layer);
      result.seconds = 1e-9 * static_cast<double>(now_ns() - start);
      context_.job.offer_layer(key, result);
    }
    return with_text(key, std::move(*layer));
  }

  Preprocessed join(const Resumed& run) {
    const std::string name = quote_file_name(context_.job.source.native());
    TextWriter writer(context_.job.keep_macros);
    Parts parts;
    writer.begin({name}, run.pass->transcript->directory_marker);
    parts.add(writer.take_text());
    for (const Piece& piece : pieces_) {
      const MarkerFile includer = piece.header->forced ? command_line : MarkerFile{name};
      const std::string_view text = piece.text.text();
      if (!text.empty()) {
        writer.enter_piece(includer, piece.header->line_number);
        parts.add_piece(writer.take_text(), text, piece.file);
        writer.leave_piece(includer, piece.header->line_number);
      }
      result_.prefix.push_back({.offset = parts.size() - text.size(), .size = text.size(), .digest = piece.digest});
      parts.add(writer.take_text());
    }
    writer.write(*run.pass->transcript, run.first_event, run.cut);
    parts.add(writer.take_text());
    result_.spliced = parts.joined();
    if (context_.compiler.names_scratch(result_.text().substr(result_.end_of_prefix()))) {
      return {.why_whole = "the source uses __BASE_FILE__"};
    }
    return std::move(result_);
  }

  const Context& context_;
  // For what only the first build with a layer looks up, so that later ones have the same inputs.
  Resolver own_resolver_{context_.facts.search_path, context_.files, nullptr};
  Context unnoted_ = context_.with(own_resolver_);
  const SourceText& source_;
  std::vector<OpeningHeader> opening_;
  std::size_t done_ = 0;  // of the opening's headers
  Prefix prefix_;
  std::vector<Piece> pieces_;
  std::set<std::string> quoted_names_;
  std::string stop_reason_ = "the source does not open with an #include";
  bool needs_whole_ = false;
  Preprocessed result_;
};

}  // namespace

Preprocessed preprocess_after_prefix(const Context& context, const SourceText& source) {
  return Joiner(context, source).run();
}

}  // namespace fatwood::preprocess
