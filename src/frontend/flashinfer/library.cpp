#include "frontend/flashinfer/library.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/shell.h"
#include "base/text.h"
#include "flags/parser.h"
#include "sdk/linking.h"

namespace fatwood::ninja {
namespace {

[[noreturn]] void refuse_edge(const Edge& edge, std::string_view problem) {
  throw OutsideSubset(fmt::format("the step for {} {}", edge.outputs.empty() ? "nothing" : edge.outputs[0], problem));
}

// Whether a shell would do no more with the text than split it into words.
bool is_plain_command(std::string_view text) {
  char quote = 0;
  for (std::size_t position = 0; position < text.size(); ++position) {
    const char letter = text[position];
    const bool starts_word = position == 0 || text[position - 1] == ' ' || text[position - 1] == '\t';
    if (letter == '\\' && quote != '\'') {
      ++position;
    } else if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (quote != '\'') {
      const std::string_view unquoted = starts_word ? "~#$`;&|<>()*?[{\r\n" : "$`;&|<>()*?[{\r\n";
      if (contains(quote == 0 ? unquoted : "$`", {&letter, 1})) return false;
    }
  }
  return quote == 0;
}

// Removes these words where they stand in a row, and says whether they did.
bool take_words(Arguments& words, const Arguments& part) {
  const auto found = std::ranges::search(words, part);
  if (found.empty()) return false;
  words.erase(found.begin(), found.end());
  return true;
}

bool is_option(const std::string& word) { return word.starts_with('-'); }

// Without `-o` and the output.
Arguments words_of(const Edge& edge) {
  if (!edge.why_unsupported.empty()) refuse_edge(edge, "uses " + edge.why_unsupported);
  if (!is_plain_command(edge.command)) refuse_edge(edge, "needs a shell");
  Arguments words = split_shell_words(edge.command);
  if (edge.outputs.size() != 1 || !take_words(words, {"-o", edge.outputs[0]}) || std::ranges::count(words, "-o") > 0) {
    refuse_edge(edge, "does not name one output with -o");
  }
  if (words.empty() || is_option(words[0]) || contains(words[0], "="))
    refuse_edge(edge, "does not start with a program");
  return words;
}

bool compiles(const Edge& edge) { return edge.inputs.size() == 1 && contains(edge.command, " -c "); }

void add_source(Request& request, const Edge& edge) {
  Arguments words = words_of(edge);
  const std::string rule = edge.outputs[0] + ".d";
  const bool cuda = take_words(words, {"--generate-dependencies-with-compile"});
  const bool tracks_headers = (cuda || take_words(words, {"-MMD"}) || take_words(words, {"-MD"})) &&
                              (take_words(words, {"-MF", rule}) || take_words(words, {"--dependency-output", rule}));
  if (!tracks_headers || !take_words(words, {"-c", edge.inputs[0]})) refuse_edge(edge, "is no usual compile");
  // The engine would spell it otherwise in __FILE__.
  if (!edge.inputs[0].starts_with('/')) refuse_edge(edge, "names its source by a relative path");

  const auto flags = std::ranges::find_if(words, is_option);
  const Arguments compiler(words.begin(), flags);
  Arguments& known = cuda ? request.nvcc : request.cxx;
  if (compiler.empty() || (!known.empty() && known != compiler)) refuse_edge(edge, "has a compiler of its own");
  known = compiler;
  request.sources.push_back({edge.inputs[0],
                             cuda ? Language::cuda : Language::cxx,
                             {flags, words.end()},
                             request.working_directory / edge.outputs[0]});
}

void add_link(Request& request, const Edge& edge) {
  Arguments words = words_of(edge);
  if (std::erase(words, "-shared") == 0) refuse_edge(edge, "makes no shared library");
  const auto objects = std::ranges::search(words, edge.inputs);
  if (objects.empty() || objects.begin() == words.begin()) refuse_edge(edge, "does not link its inputs");
  request.linker.assign(words.begin(), objects.begin());
  request.link_flags.assign(objects.end(), words.end());
  if (request.cxx.empty() && request.linker[0] != request.nvcc[0] && request.linker[0] != request.nvcc.back()) {
    request.cxx = request.linker;
  }
  if (request.cxx == request.linker) request.linker.clear();
  // No step runs it, but every request has one.
  if (request.cxx.empty()) request.cxx = {request.linker[0]};
}

bool names_path(const Flag& flag) {
  return flag.is({"-I", "-L", "-B", "-T", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"});
}

// Whether any part of a word is the relative path of something in one of the folders.
bool mentions_relative_path(const Request& request, const std::vector<fs::path>& folders) {
  std::set<std::string> parts;
  const auto add = [&](const Arguments& words, Dialect dialect) {
    for (const Flag& flag : parse_flags(words, dialect)) {
      if (flag.is({"-D"})) continue;
      std::string text = flag.words.back();
      std::ranges::replace_if(
          text, [](char letter) { return letter == '=' || letter == '@'; }, ',');
      for (const std::string_view piece : split(text, ',')) {
        // The piece may be a flag that is handed on.
        const Flag inner = parse_flags(Arguments{std::string(piece)}).at(0);
        const std::string part = names_path(inner) ? inner.value : std::string(piece);
        if (!part.empty() && part[0] != '/' && part[0] != '-') parts.insert(part);
      }
    }
  };
  for (const Source& source : request.sources) add(source.flags, dialect_of(source.language));
  for (const Arguments* words : {&request.cxx, &request.linker, &request.link_flags}) add(*words, Dialect::gnu);
  add(request.nvcc, Dialect::nvcc);
  return std::ranges::any_of(parts, [&](const std::string& part) {
    return std::ranges::any_of(folders, [&](const fs::path& folder) { return identify(folder / part).has_value(); });
  });
}

Library library_of(const Edge& link, std::map<std::string, const Edge*>& unused_objects,
                   const fs::path& working_directory, const Environment& environment) {
  Library library{.request = {.working_directory = working_directory, .environment = environment}};
  Request& request = library.request;
  for (const std::string& object : link.inputs) {
    const auto maker = unused_objects.extract(object);
    if (!maker) refuse_edge(link, fmt::format("reads {}, which is not compiled for it alone", object));
    add_source(request, *maker.mapped());
    library.objects.push_back(working_directory / object);
  }
  add_link(request, link);
  library.output = working_directory / link.outputs[0];
  request.name = library.output.stem();

  // A batch runs in another folder than a single module does. Where that cannot matter, both get the same keys.
  const fs::path own_folder = library.output.parent_path();
  if (own_folder != working_directory && !mentions_relative_path(request, {working_directory, own_folder})) {
    request.working_directory = own_folder;
  }
  if (const auto nvcc = request.nvcc.empty() ? std::nullopt : find_program(request.nvcc.back(), environment)) {
    const CudaToolkit toolkit = CudaToolkit::at(nvcc->parent_path().parent_path());
    if (identify(toolkit.headers / "cuda_runtime.h"))
      request.library_roots = {toolkit.headers, toolkit.target_headers()};
    link_with_wheels(request, toolkit);
  }
  return library;
}

}  // namespace

std::vector<Library> libraries_of(const ManifestFile& file, const fs::path& working_directory,
                                  const Environment& environment) {
  std::map<std::string, const Edge*> unused_objects;
  for (const Edge& edge : file.edges) {
    static_cast<void>(words_of(edge));
    if (compiles(edge)) unused_objects[edge.outputs[0]] = &edge;
  }
  std::set<std::string> wanted(file.defaults.begin(), file.defaults.end());
  std::vector<Library> libraries;
  for (const Edge& edge : file.edges) {
    if (compiles(edge)) continue;
    if (wanted.erase(edge.outputs[0]) == 0) refuse_edge(edge, "is no default target");
    libraries.push_back(library_of(edge, unused_objects, working_directory, environment));
  }
  if (!unused_objects.empty()) refuse_edge(*unused_objects.begin()->second, "belongs to no library");
  if (!wanted.empty()) throw OutsideSubset(fmt::format("its target {} is no library of its own", *wanted.begin()));
  return libraries;
}

}  // namespace fatwood::ninja
