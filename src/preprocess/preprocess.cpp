#include "preprocess/preprocess.h"

#include <map>
#include <mutex>

#include "base/cpp_text.h"
#include "base/error.h"
#include "base/text.h"
#include "preprocess/context.h"
#include "preprocess/joined.h"
#include "preprocess/pass.h"
#include "preprocess/source_text.h"
#include "preprocess/text_writer.h"

namespace fatwood {
namespace preprocess {
namespace {

std::string_view without_quotes(std::string_view quoted) { return quoted.substr(1, quoted.size() - 2); }

Preprocessed preprocess_whole(const Context& context, const SourceText& source) {
  const std::string& path = context.job.source.native();
  PassRequest request{
      .flags = context.flags.whole, .file = path, .forced = context.flags.forced, .source = &source.facts()};
  if (context.job.text) {
    request.file = context.compiler.write_source(source.copy_without(0));
  }
  // Only if need be, since headers would search this folder too.
  const auto search_beside = [&] {
    request.flags.insert(request.flags.begin(), {"-iquote", context.source_folder() + '/'});
  };
  const bool is_bound = !source.bound_to_folder().empty();
  if (context.job.text && is_bound) search_beside();
  auto pass = run_pass(context, request);
  if (pass->looked_beside_copy && !is_bound) {
    search_beside();
    pass = run_pass(context, request);
  }
  Preprocessed result{.status = pass->process.status,
                      .diagnostics = replace_all(pass->process.standard_error, request.file, path),
                      .inputs = pass->more_inputs};
  result.inputs.mark_uncacheable(pass->why_uncacheable);
  if (!result.ok()) return result;
  if (!pass->transcript) {
    result.status = 1;
    result.diagnostics += path + ": the compiler's -E output has no line markers\n";
    return result;
  }
  pass->add_files_to(context.inputs);
  for (const std::string& name : pass->quoted_names_in_macros) {
    const std::string beside = join_path(context.source_folder(), name);
    if (const auto file =
            context.resolver.has_file(context.source_folder(), name) ? context.headers.any_version(beside) : nullptr) {
      context.inputs.add_file(beside, file->content, file->settled_identity());
    }
  }

  const std::string name = quote_file_name(path);
  TextWriter writer(context.job.keep_macros);
  writer.reserve(pass->process.standard_output.size());
  writer.begin({name}, pass->transcript->directory_marker);
  writer.write(*pass->transcript, 0, std::vector<bool>(pass->transcript->visits.size()));
  std::string text = writer.take_text();
  if (context.job.text && context.compiler.names_scratch(text)) {  // through __BASE_FILE__
    text = replace_all(text, without_quotes(quote_file_name(request.file)), without_quotes(name));
  }
  result.spliced = SplicedText(text);
  return result;
}

std::string reason_against_prefix(const Context& context, const SourceText& source) {
  if (!context.job.use_prefix) return "the prefix is switched off";
  if (!context.flags.unknown.empty()) return "the flag " + context.flags.unknown + " is not known";
  if (context.facts.search_path.folders.empty()) return "the compiler gives no search path";
  return source.bound_to_folder();
}

// Only the first header may be precompiled. Clang looks for one only if -include names it.
std::string find_precompiled_header(const Context& context, const SourceText& source) {
  if (context.facts.is_clang && context.flags.forced.empty()) return "";
  const std::vector<OpeningHeader> opening = source.opening();
  for (const HeaderSearch& lookup : opening.empty() ? source.includes_after(0) : std::vector{opening[0].lookup}) {
    std::string found = context.resolver.find_with_suffix(lookup, ".gch");
    if (found.empty() && context.facts.is_clang) found = context.resolver.find_with_suffix(lookup, ".pch");
    if (!found.empty()) return found;
  }
  return "";
}

Preprocessed preprocess_job(const Context& context) {
  const std::string& path = context.job.source.native();
  std::string text = context.job.text.value_or("");
  const HeaderPointer file = context.job.text ? nullptr : context.headers.read(path, &text);
  if (!file && !context.job.text) throw Error(ErrorKind::missing_file, "cannot read the source " + path);
  const SourceText source(std::move(text), context);

  Preprocessed result{.why_whole = reason_against_prefix(context, source)};
  if (result.why_whole.empty()) result = preprocess_after_prefix(context, source);
  if (!result.why_whole.empty()) {
    std::string reason = std::move(result.why_whole);
    result = preprocess_whole(context, source);
    result.why_whole = std::move(reason);
    // This time the compiler has read the source itself.
    const HeaderPointer now = file ? context.headers.version_since(path, file->known_since_ns) : nullptr;
    if (file && (!now || now->identity != file->identity || now->content != file->content)) {
      result.inputs.mark_uncacheable(path + " changed while it was being read");
    }
  }
  if (file) context.inputs.add_file(path, file->content, file->settled_identity());
  result.precompiled_header = find_precompiled_header(context, source);
  result.inputs.add(context.facts.inputs);
  if (result.ok()) result.inputs.lists.push_back(context.inputs.save(context.store));
  return result;
}

}  // namespace
}  // namespace preprocess

struct Preprocessor::State {
  Surroundings here;
  const Cancellation& cancellation;
  FileCache files;
  preprocess::HeaderCache headers;
  std::mutex facts_mutex;
  std::map<Digest, preprocess::CompilerFacts> known_facts;

  // The files of a project mostly share their flags, and so the answer.
  std::optional<preprocess::CompilerFacts> facts_for(const PreprocessJob& job, const Arguments& flags,
                                                     preprocess::Compiler& compiler) {
    Hasher hasher;
    hasher.add(job.compiler).add(flags).add(job.source.extension().native()).add(job.working_directory.native());
    for (const auto& [name, value] : job.environment) hasher.add(name).add(value);
    const Digest key = hasher.finish();
    {
      const std::scoped_lock lock(facts_mutex);
      if (const auto known = known_facts.find(key); known != known_facts.end()) return known->second;
    }
    auto facts = compiler.ask(flags);
    const std::scoped_lock lock(facts_mutex);
    if (facts) known_facts.emplace(key, *facts);
    return facts;
  }

  Preprocessed run(const PreprocessJob& job, const preprocess::Flags& flags) {
    preprocess::Compiler compiler(job, here, cancellation);
    const auto answer = facts_for(job, flags.shared, compiler);
    const preprocess::CompilerFacts facts = answer.value_or(preprocess::CompilerFacts{});
    InputList inputs;
    preprocess::Resolver resolver(facts.search_path, files, &inputs);

    Preprocessed result = preprocess::preprocess_job({.job = job,
                                                      .flags = flags,
                                                      .facts = facts,
                                                      .store = here.store,
                                                      .cancellation = cancellation,
                                                      .compiler = compiler,
                                                      .files = files,
                                                      .headers = headers,
                                                      .inputs = inputs,
                                                      .resolver = resolver});
    if (!answer) result.inputs.mark_uncacheable("the compiler does not say where it looks for headers");
    result.peak_memory = compiler.peak_memory();
    return result;
  }
};

Preprocessor::Preprocessor(const Surroundings& here, const Cancellation& cancellation)
    : state_(new State{.here = here, .cancellation = cancellation}) {}

Preprocessor::~Preprocessor() = default;

Preprocessed Preprocessor::run(const PreprocessJob& job) const try {
  return state_->run(job, preprocess::sort_flags(job, job.text ? *job.text : try_read_file(job.source).value_or("")));
} catch (const preprocess::MacroIsShared&) {
  return state_->run(job, preprocess::sort_flags(job, ""));
}

}  // namespace fatwood
