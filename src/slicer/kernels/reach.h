#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "slicer/kernels/definitions.h"

namespace fatwood::slicer {

// All that a kernel's code can depend on: the whole of the libraries' text, which edits leave alone, and those of the
// user's declarations that it can reach. The search goes by words and not by lookup, and so errs towards finding more.
class KernelReach {
 public:
  struct Reached {
    Digest digest;
    std::size_t device_tokens = 0;  // in the bodies of the kernel and of the user's device functions
    bool has_state = false;         // whether one of those has a static variable
  };

  // With `positions`, files, lines and columns count too.
  KernelReach(const KeptText& kept, bool positions);

  // The kernel's mangled name tells which of the user's types it is given.
  [[nodiscard]] Reached of(DeclarationId kernel, std::string_view symbol);

 private:
  // One of the user's declarations, as far as device code can tell.
  struct Summary {
    Digest digest;
    std::size_t device_tokens = 0;
    bool has_state = false;
    std::vector<Word> words;
  };

  void read_libraries();
  void note_library_uses(const Declaration& declaration);
  void find_names();
  [[nodiscard]] bool is_used_unnamed(DeclarationId id, std::span<const Word> names) const;
  void add_symbols_in(std::string_view assembly, Summary& summary) const;
  void add_tokens(Range range, Hasher& hasher, Summary& summary) const;
  [[nodiscard]] Summary summarise(DeclarationId id, bool as_kernel) const;
  [[nodiscard]] const Summary& summary_of(DeclarationId id);
  [[nodiscard]] std::vector<Word> words_in(std::string_view symbol) const;

  KeptText kept_;
  const Index& index_ = kept_.index;
  const Text& text_ = index_.text;
  bool positions_;
  Digest libraries_;
  // Where each piece of library text and each lasting pragma ends. A declaration may mean something else beyond one.
  std::vector<Position> boundaries_;
  PerWord<Position> last_in_libraries_{text_.words()};
  PerWord<std::uint8_t> called_by_libraries_{text_.words()};  // in a way that argument-dependent lookup can answer
  PerWord<std::vector<DeclarationId>> named_{text_.words()};
  std::vector<DeclarationId> unnamed_;  // those that every kernel may use
  std::map<DeclarationId, Summary> summaries_;
  std::map<std::pair<DeclarationId, std::vector<Word>>, Reached> answers_;
};

}  // namespace fatwood::slicer
