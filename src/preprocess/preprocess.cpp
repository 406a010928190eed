#include "preprocess/preprocess.h"

#include <map>
#include <mutex>

#include "base/error.h"
#include "base/text.h"
#include "preprocess/joined.h"
#include "preprocess/literals.h"
#include "preprocess/pass.h"
#include "preprocess/source_text.h"
#include "preprocess/text_writer.h"
#include "preprocess/unit.h"

namespace fatwood {
namespace preprocess {
namespace {

std::string_view without_quotes(std::string_view quoted) { return quoted.substr(1, quoted.size() - 2); }

Preprocessed preprocess_whole(const Unit& unit, const SourceText& source) {
  const std::string& path = unit.job.source.native();
  PassRequest request{.flags = unit.flags.whole, .file = path, .forced = unit.flags.forced, .source = &source.facts()};
  if (unit.job.text) {
    request.file = unit.compiler.write_source(source.copy_without(0));
  }
  // Only if need be, since headers would search this folder too.
  const auto search_beside = [&] {
    request.flags.insert(request.flags.begin(), {"-iquote", unit.source_folder() + '/'});
  };
  const bool is_bound = !source.bound_to_folder().empty();
  if (unit.job.text && is_bound) search_beside();
  auto pass = run_pass(unit, request);
  if (pass->looked_beside_copy && !is_bound) {
    search_beside();
    pass = run_pass(unit, request);
  }
  Preprocessed result{.status = pass->process.status,
                      .diagnostics = replace_all(pass->process.standard_error, request.file, path),
                      .inputs = pass->more_inputs};
  result.inputs.distrust(pass->distrust);
  if (!result.ok()) return result;
  if (!pass->transcript) {
    result.status = 1;
    result.diagnostics += path + ": the compiler's -E output has no line markers\n";
    return result;
  }
  pass->add_files_to(unit.inputs);
  for (const std::string& name : pass->quoted_names_in_macros) {
    const std::string beside = join_path(unit.source_folder(), name);
    if (const auto file =
            unit.resolver.has_file(unit.source_folder(), name) ? unit.headers.any_version(beside) : nullptr) {
      unit.inputs.add_file(beside, file->content, file->settled_identity());
    }
  }

  const std::string name = quote_file_name(path);
  TextWriter writer(unit.job.keep_macros);
  writer.reserve(pass->process.standard_output.size());
  writer.begin({name}, pass->transcript->directory_marker);
  writer.write(*pass->transcript, 0, std::vector<bool>(pass->transcript->visits.size()));
  result.text = writer.take_text();
  if (unit.job.text && unit.compiler.names_scratch(result.text)) {  // through __BASE_FILE__
    result.text = replace_all(result.text, without_quotes(quote_file_name(request.file)), without_quotes(name));
  }
  return result;
}

std::string reason_against_prefix(const Unit& unit, const SourceText& source) {
  if (!unit.job.use_prefix) return "the prefix is switched off";
  if (!unit.flags.unknown.empty()) return "the flag " + unit.flags.unknown + " is not known";
  if (unit.view.search_path.folders.empty()) return "the compiler gives no search path";
  return source.bound_to_folder();
}

// Only the first header may be precompiled. Clang looks for one only if -include names it.
std::string find_precompiled_header(const Unit& unit, const SourceText& source) {
  if (unit.view.is_clang && unit.flags.forced.empty()) return "";
  const std::vector<OpeningHeader> opening = source.opening();
  for (const Lookup& lookup : opening.empty() ? source.includes_after(0) : std::vector{opening[0].lookup}) {
    std::string found = unit.resolver.find_with_suffix(lookup, ".gch");
    if (found.empty() && unit.view.is_clang) found = unit.resolver.find_with_suffix(lookup, ".pch");
    if (!found.empty()) return found;
  }
  return "";
}

Preprocessed preprocess_unit(const Unit& unit) {
  const std::string& path = unit.job.source.native();
  std::string text = unit.job.text.value_or("");
  const HeaderPointer file = unit.job.text ? nullptr : unit.headers.read(path, &text);
  if (!file && !unit.job.text) throw Error(ErrorKind::missing_file, "cannot read the source " + path);
  const SourceText source(std::move(text), unit);

  Preprocessed result{.whole_reason = reason_against_prefix(unit, source)};
  if (result.whole_reason.empty()) result = preprocess_after_prefix(unit, source);
  if (!result.whole_reason.empty()) {
    std::string reason = std::move(result.whole_reason);
    result = preprocess_whole(unit, source);
    result.whole_reason = std::move(reason);
    // This time the compiler has read the source itself.
    const HeaderPointer now = file ? unit.headers.version_since(path, file->known_since_ns) : nullptr;
    if (file && (!now || now->identity != file->identity || now->content != file->content)) {
      result.inputs.distrust(path + " changed while it was being read");
    }
  }
  if (file) unit.inputs.add_file(path, file->content, file->settled_identity());
  result.precompiled_header = find_precompiled_header(unit, source);
  result.inputs.add(unit.view.inputs);
  if (result.ok()) result.inputs.lists.push_back(unit.inputs.save(unit.store));
  return result;
}

}  // namespace
}  // namespace preprocess

struct Preprocessor::State {
  Surroundings here;
  const Cancellation& cancellation;
  FileCache files;
  preprocess::HeaderCache headers;
  std::mutex views_mutex;
  std::map<Digest, preprocess::CompilerView> views;

  // The files of a project mostly share their flags, and so the answer.
  std::optional<preprocess::CompilerView> view_for(const PreprocessJob& job, const Arguments& flags,
                                                   preprocess::Compiler& compiler) {
    Hasher hasher;
    hasher.add(job.compiler).add(flags).add(job.source.extension().native()).add(job.working_directory.native());
    for (const auto& [name, value] : job.environment) hasher.add(name).add(value);
    const Digest key = hasher.finish();
    {
      const std::scoped_lock lock(views_mutex);
      if (const auto known = views.find(key); known != views.end()) return known->second;
    }
    auto view = compiler.ask(flags);
    const std::scoped_lock lock(views_mutex);
    if (view) views.emplace(key, *view);
    return view;
  }
};

Preprocessor::Preprocessor(const Surroundings& here, const Cancellation& cancellation)
    : state_(new State{.here = here, .cancellation = cancellation}) {}

Preprocessor::~Preprocessor() = default;

Preprocessed Preprocessor::run(const PreprocessJob& job) const {
  const preprocess::Flags flags = preprocess::sort_flags(job);
  preprocess::Compiler compiler(job, state_->here, state_->cancellation);
  const auto answer = state_->view_for(job, flags.shared, compiler);
  const preprocess::CompilerView view = answer.value_or(preprocess::CompilerView{});
  InputList inputs;
  preprocess::Resolver resolver(view.search_path, state_->files, &inputs);

  Preprocessed result = preprocess::preprocess_unit({.job = job,
                                                     .flags = flags,
                                                     .view = view,
                                                     .store = state_->here.store,
                                                     .cancellation = state_->cancellation,
                                                     .compiler = compiler,
                                                     .files = state_->files,
                                                     .headers = state_->headers,
                                                     .inputs = inputs,
                                                     .resolver = resolver});
  if (!answer) result.inputs.distrust("the compiler does not say where it looks for headers");
  result.peak_memory = compiler.peak_memory();
  return result;
}

}  // namespace fatwood
