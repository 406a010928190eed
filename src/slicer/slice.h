#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "slicer/cannot_slice.h"
#include "slicer/complaint.h"
#include "slicer/core_kind.h"
#include "slicer/kernels/kernels.h"
#include "slicer/saved_index.h"

namespace fatwood::slicer {

struct Options {
  // Folders, spelled as in the line markers, whose files are library text besides system headers.
  std::vector<std::string> library_roots;
  // The text goes through nvcc, whose generated code uses declarations that the text itself does not name.
  bool cuda = false;
  // The text goes through Clang's passes for HIP.
  bool hip = false;
  // The host's compiler is GCC.
  bool gcc = false;
  // The host's compiler optimises, and so calls some virtual functions directly.
  bool optimised = false;
  // The devices' views keep all of the user's code, since what only their compiler warns of may be an error.
  bool keeps_users_code = false;
  // No device function loses its body, for kernels are compiled when the slice can no longer be widened.
  bool keeps_device_bodies = false;
  // No function that is declared loses its body.
  bool keeps_all_bodies = false;
  // Checks and messages of the host's code get their lines and files from a table. See Slice::late_lines.
  bool late_lines = false;
  // Results of earlier calls to Slice::missing_bodies. These functions keep their bodies wherever they are declared.
  std::vector<std::string> needed_bodies;
  // The first view may get the usual slice. See Slice::is_usual.
  bool may_share = false;
  // The slice is only for this core, and has its functions emitted.
  CoreKind own_core = CoreKind::none;
  // The core_functions of such slices, for text that the first view starts with. They lose their bodies, to be linked.
  std::vector<std::uint32_t> core;
  std::vector<SavedIndex> saved;  // for each view, or for none
};

inline constexpr std::string_view line_table_symbol = "_ZL15__fatwood_lines";
inline constexpr std::string_view late_files_section = ".rodata.fatwood_files";

// What has to be written into those two of the first view's object, unless there are no numbers.
struct LateLines {
  std::vector<std::uint32_t> numbers;  // of lines, and offsets of names
  std::string files;                   // names, each with a zero byte at its end

  friend bool operator==(const LateLines&, const LateLines&) = default;
};

inline constexpr std::string_view end_of_opening_mark = "__fatwood_opening_ends;";

// Of the first view.
struct Statistics {
  std::size_t tokens = 0;
  std::size_t kept_tokens = 0;
  std::size_t stripped_bodies = 0;
};

enum class HostName : std::uint8_t {
  in_every_view,
  plain,  // only in the host's, and a function or a variable whose initialiser does nothing
  other,  // only in the host's
};

[[nodiscard]] bool is_keyword(std::string_view word);

// Whether each word is no keyword and, as a function's name outside namespaces, would mean nothing else in the view.
[[nodiscard]] bool leaves_free(std::string_view view, const Options& options, std::span<const std::string> names);

// The tokens and declarations of a source's views.
struct IndexedText;
using IndexedViews = std::vector<std::shared_ptr<const IndexedText>>;

// Each view is a preprocessor's output for the same source, with line markers: one for C++, and for CUDA or HIP the
// host's and one per architecture. The views must outlive the result. Throws CannotSlice.
[[nodiscard]] IndexedViews index_views(std::span<const std::string_view> views, const Options& options);

// One source file, with the library declarations that it cannot use cut out. Pure: it reads no file.
class Slice {
 public:
  // Throws CannotSlice.
  Slice(IndexedViews views, const Options& options);
  Slice(std::span<const std::string_view> views, const Options& options)
      : Slice(index_views(views, options), options) {}
  Slice(Slice&&) noexcept;
  Slice& operator=(Slice&&) noexcept;
  ~Slice();

  // The text to compile in place of a view, with its file names and line numbers.
  [[nodiscard]] std::string text(std::size_t view) const;

  [[nodiscard]] const LateLines& late_lines() const;
  // Has the numbers stand in the text again. Returns whether they did not.
  bool drop_late_lines();

  // Whether the first view has the same library text as most sources that open alike: a little more than it needs.
  [[nodiscard]] bool is_usual() const;
  // Then for CUDA, text(0) has only what cudafe++ needs, and the host's compiler needs this in place of all before
  // end_of_opening_mark.
  [[nodiscard]] bool has_opening() const;
  [[nodiscard]] std::string opening() const;
  // Has text(0) serve both. Returns whether it did not.
  bool drop_opening();

  // Those that the code is thought to call.
  [[nodiscard]] const std::vector<std::uint32_t>& core_functions() const;

  // The stripped functions that these undefined symbols (mangled, of an object or of PTX) may stand for. Code compiled
  // from text(view) may be used only if there is none. Those of Options::core that are `linked` do not count.
  [[nodiscard]] std::vector<std::string> missing_bodies(std::size_t view,
                                                        std::span<const std::string> undefined_symbols,
                                                        std::span<const std::uint32_t> linked = {}) const;

  // Whether the devices' views keep the body of every function that has the name of this symbol.
  [[nodiscard]] bool devices_have_all_definitions(const std::string& symbol) const;

  // Takes names of functions, as GCC's __PRETTY_FUNCTION__ gave them for the first view. Returns the types that it may
  // spell otherwise for the whole text, each with the names that have it. The code may be used only if there is none,
  // and if none of its symbols has_probe.
  [[nodiscard]] std::multimap<std::string, std::string> doubtful_spellings(
      std::span<const std::string_view> functions) const;
  [[nodiscard]] static bool is_in_standard_library(std::string_view function);
  [[nodiscard]] static bool has_probe(std::string_view symbol);
  // Whether a compiler's errors or its code show that it chose an operator for a class that was cut down. See
  // widen_fully.
  [[nodiscard]] static bool speaks_of_shells(std::string_view output);
  // The pieces of the first view that libraries gave.
  [[nodiscard]] std::vector<std::string_view> library_text() const;

  // Whether compiling a device's view finds every error that the bodies of the user's kernels have in the host's.
  [[nodiscard]] bool kernels_read_alike() const;

  // The user's names that are declared outside functions, and spelled nowhere else.
  [[nodiscard]] std::string unused_names() const;

  // Of a name that is declared on a line, of a file as diagnostics spell it.
  [[nodiscard]] HostName host_name_at(std::string_view file, std::uint32_t line, std::string_view name) const;
  // Puts the user's host code back into the devices' views.
  void keep_users_code();

  [[nodiscard]] Kernels kernels(std::size_t view, bool positions) const;

  // Frees the memory that only widening needs, which then takes longer. For a slice that has not been widened.
  void shrink();

  // Puts those bodies back, with all that they are likely to call.
  void widen(std::span<const std::string> bodies);

  // Puts back the body of every function that is declared. Some compilers meet a missing body with an error.
  void widen_fully();

  // Puts back what a view's errors could be caused by, or would mention. Returns whether there is any such thing.
  bool restore_suspects(std::size_t view, Complaint complaint);

  // For CUDA: cuts nothing from the host's view, which is the only one that GCC spells types of. The slicer may choose
  // that by itself.
  void keep_hosts_text(std::string reason);
  [[nodiscard]] const std::string& why_host_is_whole() const;

  // For each declaration of a name (`IValue`, `c10::IValue`): that it was cut, or the chain of uses that keeps it.
  [[nodiscard]] std::string explain(std::string_view name) const;

  [[nodiscard]] Statistics statistics() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace fatwood::slicer
