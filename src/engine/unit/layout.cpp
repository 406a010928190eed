#include "engine/unit/layout.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "base/system.h"
#include "base/text.h"
#include "deps/input_list.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/views.h"
#include "flags/parser.h"

namespace fatwood {
namespace {

// These take a pointer to a file's name, and are compiled elsewhere. So no optimiser can copy the name into code, and
// nothing is computed from it.
constexpr auto out_of_line_reporters = std::to_array<std::string_view>(
    {"torchCheckFail", "torchInternalAssertFail", "_check_implementation", "TorchLibraryInit", "__assert_fail"});

// Whether the string that has this position is an argument of one, or the file of c10's SourceLocation.
bool is_only_reported(std::string_view text, std::size_t position) {
  constexpr std::size_t longest_call = 8192;
  const std::size_t start = position - std::min(position, longest_call);
  const std::string_view before = text.substr(start, position - start);
  const auto is_argument_of = [&](std::string_view name, int depth) {
    std::size_t found = std::string_view::npos;
    for (std::size_t at = find_text(before, name); at != std::string_view::npos; at = find_text(before, name, at + 1))
      found = at;
    if (found == std::string_view::npos) return false;
    std::string_view rest = text.substr(start + found + name.size());
    for (bool has_begun = depth > 0; !rest.empty() && (!has_begun || depth > 0); has_begun |= depth > 0) {
      const std::string_view token = take_code_token(rest);
      if (text.size() - rest.size() > position) return depth == 1;
      depth += token == "(" || token == "{" ? 1 : token == ")" || token == "}" ? -1 : 0;
    }
    return false;
  };
  return is_argument_of("{__func__,", 1) ||
         std::ranges::any_of(out_of_line_reporters, [&](std::string_view name) { return is_argument_of(name, 0); });
}

bool depends_on_path(std::string_view text, const std::string& folder, const std::vector<std::string>& libraries) {
  for (std::size_t at = find_text(text, folder); at != std::string_view::npos; at = find_text(text, folder, at + 1)) {
    // The next literal may go on with the path.
    if (!contains("/\"", text.substr(at + folder.size(), 1))) continue;
    const bool is_directive = text[text.rfind('\n', at) + 1] == '#';
    if (!is_directive && !is_under_any(text.substr(at), libraries) && !is_only_reported(text, at)) return true;
  }
  return false;
}

// Whether code that is neither torch's, CUDA's nor the standard library's has the word, for more than a message.
bool is_spelled_outside(std::string_view text, std::string_view word, const std::vector<std::string>& libraries) {
  return any_occurrence(text, word, [&](std::size_t at, std::string_view file) {
    const bool is_standard = contains(file, "/c++/") || contains(file, "/cuda/std/");
    return !is_standard && !is_under_any(file, libraries) && !is_only_reported(text, at);
  });
}

// The compiler has paths to give that the preprocessor does not write. Clang names a lambda by its file.
bool may_be_told_paths(const Unit& unit, const std::vector<std::string>& libraries) {
  std::vector<std::string_view> words = {"__builtin_FILE", "source_location"};
  if (unit.plan.host_is_clang || unit.source.language == Language::hip) words.emplace_back("__PRETTY_FUNCTION__");
  return std::ranges::any_of(unit.views, [&](const Preprocessed& view) {
    return std::ranges::any_of(words, [&](auto word) { return is_spelled_outside(view.text(), word, libraries); });
  });
}

// The user's headers that have the same text, and #pragma once.
std::vector<std::set<std::string>> twin_headers(const Session& session, const Unit& unit,
                                                const std::vector<std::string>& libraries) {
  std::map<Digest, std::set<std::string>> by_content;
  for (const Preprocessed& view : unit.views) {
    for (const Digest& list : view.inputs.lists) {
      for (ListedInputs::File& file : read_input_list(session.store, list).value_or(ListedInputs()).files) {
        if (!file.path.starts_with("/usr/") && !is_under_any(file.path, libraries)) {
          by_content[file.content].insert(std::move(file.path));
        }
      }
    }
  }
  std::vector<std::set<std::string>> twins;
  for (auto& [content, paths] : by_content) {
    if (paths.size() > 1 && contains(try_read_file(*paths.begin()).value_or(""), "once"))
      twins.push_back(std::move(paths));
  }
  return twins;
}

}  // namespace

Fingerprints fingerprints_of_layout(const Session& session, const Unit& unit) {
  const Request& request = session.request;
  const std::vector<std::string> libraries(request.library_roots.begin(), request.library_roots.end());
  const Arguments& flags = unit.plan.views.at(0).flags;
  Fingerprints found;
  const auto add_twins = [&](const auto& paths) {
    found.push_back(Fingerprint::of(Fingerprint::Kind::twins, fmt::to_string(fmt::join(paths, "\n")), session.here));
  };
  std::vector<std::string> searched;
  for (const std::string& folder : values_of(flags, {"-I", "-iquote", "-isystem", "-idirafter"})) {
    searched.push_back(request.working_directory / folder);
  }
  if (searched.size() > 1) add_twins(searched);
  std::ranges::for_each(twin_headers(session, unit, libraries), add_twins);

  std::set<std::string> own = {request.working_directory, unit.source.path.parent_path()};
  own.insert(searched.begin(), searched.end());
  const bool is_told = may_be_told_paths(unit, libraries);
  for (std::string folder : own) {
    while (folder.ends_with('/')) folder.pop_back();
    if (folder.empty() || is_under_any(folder + '/', libraries)) continue;
    const auto has_it = [&](const Preprocessed& view) { return depends_on_path(view.text(), folder, libraries); };
    if (is_told || std::ranges::any_of(unit.views, has_it)) found.push_back({Fingerprint::Kind::place, folder});
  }
  return found;
}

}  // namespace fatwood
