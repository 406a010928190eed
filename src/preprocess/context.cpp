#include "preprocess/context.h"

#include <algorithm>
#include <functional>

#include "base/text.h"
#include "deps/record.h"

namespace fatwood::preprocess {

Compiler::Compiler(const PreprocessJob& job, const Surroundings& here, const Cancellation& cancellation)
    : job_(job),
      here_(here),
      cancellation_(cancellation),
      scratch_(here.store.scratch()),
      scratch_name_(scratch_.path().filename()) {}

Observed Compiler::run(const Arguments& flags, const Arguments& last, Environment environment) {
  Command command{job_.compiler, job_.working_directory, std::move(environment)};
  command.arguments.insert(command.arguments.end(), flags.begin(), flags.end());
  command.arguments.insert(command.arguments.end(), last.begin(), last.end());
  Observed result = observe(std::move(command), [&](const Command& own) {
    return job_.run ? job_.run(own) : run_process(own, cancellation_);
  });
  peak_memory_ = std::max(peak_memory_, result.process.peak_memory);
  return result;
}

Observed Compiler::preprocess(const Arguments& flags, const std::string& file) {
  return run(flags, {"-E", "-dD", "-dI", file}, job_.environment);
}

std::optional<CompilerFacts> Compiler::ask(const Arguments& flags) {
  Environment environment = job_.environment;
  environment["LC_ALL"] = "C";
  Observed observed;
  const auto question = [&] {
    observed = run(flags, {"-E", "-dM", "-v", write_source("")}, environment);
    observed.trace.forget(scratch_.path());
    return observed.trace;
  };
  Inputs inputs = record_patiently(question, Reading::toolchain, here_);
  const ProcessResult& result = observed.process;
  auto search_path = parse_search_path(result.standard_error, job_.working_directory);
  if (!result.ok() || !search_path) return std::nullopt;
  // GCC's order differs from run to run.
  std::vector<std::string_view> macros = split(result.standard_output, '\n');
  std::ranges::sort(macros);
  Hasher hasher;
  for (const std::string_view macro : macros) hasher.add(macro);
  return CompilerFacts{std::move(*search_path), hasher.finish(), contains(result.standard_output, "#define __clang__ "),
                       std::make_shared<Trace>(std::move(observed.trace)), std::move(inputs)};
}

fs::path Compiler::make_folder() {
  fs::path folder = scratch_.path() / std::to_string(++folders_);
  make_folders(folder);
  return folder;
}

std::string Compiler::write_source(std::string_view text) {
  const fs::path file = make_folder() / (scratch_name_ + job_.source.extension().native());
  write_file(file, text);
  return file;
}

bool Compiler::names_scratch(std::string_view text) const {
  // Skipping by the name's length makes this several times faster than find on the text of torch's headers.
  const std::boyer_moore_horspool_searcher searcher(scratch_name_.begin(), scratch_name_.end());
  return std::search(text.begin(), text.end(), searcher) != text.end();
}

}  // namespace fatwood::preprocess
