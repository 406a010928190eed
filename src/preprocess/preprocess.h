#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "action/action_cache.h"
#include "base/cancellation.h"
#include "base/digest.h"
#include "base/process.h"
#include "base/spliced_text.h"
#include "deps/inputs.h"

namespace fatwood {

// One run of GCC's or Clang's preprocessor over one source.
struct PreprocessJob {
  Arguments compiler;  // the program and its leading arguments
  Arguments flags;     // all but -E, the source, -o and dependency-file options
  Digest compiler_fingerprint;

  fs::path source;  // absolute
  // If set, this is preprocessed as though it stood at `source`, whatever is there.
  std::optional<std::string> text;

  fs::path working_directory;  // absolute
  Environment environment;

  // Starts the compiler, a few times and one after another, on the calling thread. By default, run_process.
  std::function<ProcessResult(const Command&)> run;

  // For saved headers that other machines have or may want. Both may be empty.
  std::function<void(const Digest& key, const ActionCache::Accept&)> fetch_layer;
  std::function<void(const Digest& key, const ActionResult&)> offer_layer;

  bool use_prefix = true;
  bool keep_macros = false;  // leaves the #define and #undef lines of headers in the text, for restore.h
  // Saving a header costs a process, so it is done only if the opening has this many bytes of headers still to read.
  std::size_t smallest_saved_bytes = std::size_t{256} * 1024;
};

// A stretch of the text that came from the store: one header of the source's opening, with all that it includes.
struct SavedPiece {
  std::size_t offset = 0;
  std::size_t size = 0;
  // Of this piece and those before it. Between pieces there are only blanks and line markers, which name the source.
  Digest digest;

  [[nodiscard]] std::size_t end() const { return offset + size; }
};

struct Preprocessed {
  int status = 0;           // the compiler's; unless it is 0, only the diagnostics and the peak mean anything
  std::string diagnostics;  // what a whole preprocess prints
  std::uint64_t peak_memory = 0;

  // The tokens of a whole preprocess, at the same files and lines and with the same system-header flags. Only GCC's
  // marks on a system macro's tokens at the start of a line, which depend on the token before, may differ.
  SplicedText spliced;

  std::vector<SavedPiece> prefix;  // in order; empty if the whole was preprocessed
  std::size_t reused_pieces = 0;   // how many of them were in the store already
  Reason why_whole;                // why the whole was preprocessed

  Inputs inputs;  // they cover the source, unless the job gave its text
  // A precompiled header that a compile may take in place of a header's text, as a preprocessor never does. It is
  // looked for even if the run fails.
  std::string precompiled_header;

  [[nodiscard]] bool ok() const { return status == 0; }
  [[nodiscard]] std::string_view text() const { return spliced.view(); }
  [[nodiscard]] std::size_t end_of_prefix() const { return prefix.empty() ? 0 : prefix.back().end(); }
};

// Preprocesses sources, and keeps the headers that they open with in the store (docs/internals.md). It remembers
// what it saw on disk, so make one for each build. Any number of threads may use it; those that need the same header
// wait for the first. The store must be writable.
class Preprocessor {
 public:
  Preprocessor(const Surroundings& here, const Cancellation& cancellation);
  ~Preprocessor();

  [[nodiscard]] Preprocessed run(const PreprocessJob& job) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fatwood
