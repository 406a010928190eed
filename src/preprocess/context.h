#pragma once

#include <memory>
#include <string>
#include <vector>

#include "deps/file_cache.h"
#include "deps/input_list.h"
#include "deps/observe.h"
#include "preprocess/flags.h"
#include "preprocess/header_cache.h"
#include "preprocess/preprocess.h"
#include "preprocess/search_path.h"

namespace fatwood::preprocess {

// What the compiler says of itself under a job's flags.
struct CompilerFacts {
  SearchPath search_path;
  Digest predefined_macros;
  bool is_clang = false;
  // What it reads whatever the source is.
  std::shared_ptr<const Trace> trace = std::make_shared<Trace>();
  Inputs inputs;
};

// The compiler as one job calls it, with a folder for the files that it is given.
class Compiler {
 public:
  Compiler(const PreprocessJob& job, const Surroundings& here, const Cancellation& cancellation);

  // Preprocesses a file, and shows the directives too.
  Observed preprocess(const Arguments& flags, const std::string& file);
  // Nothing if the compiler fails, or gives no search path.
  [[nodiscard]] std::optional<CompilerFacts> ask(const Arguments& flags);

  // A new, empty folder.
  [[nodiscard]] fs::path make_folder();
  // Writes a text, alone in a folder, under a name that selects the source's language.
  [[nodiscard]] std::string write_source(std::string_view text);
  // Whether the text has the path of one of those folders in it.
  [[nodiscard]] bool names_scratch(std::string_view text) const;

  [[nodiscard]] const fs::path& scratch() const { return scratch_.path(); }
  [[nodiscard]] const Surroundings& surroundings() const { return here_; }
  [[nodiscard]] std::uint64_t peak_memory() const { return peak_memory_; }

 private:
  Observed run(const Arguments& flags, const Arguments& last, Environment environment);

  const PreprocessJob& job_;
  const Surroundings& here_;
  const Cancellation& cancellation_;
  ScratchArea scratch_;
  std::string scratch_name_;
  std::size_t folders_ = 0;
  std::uint64_t peak_memory_ = 0;
};

// What the stages of one job work with.
struct Context {
  const PreprocessJob& job;
  const Flags& flags;
  const CompilerFacts& facts;
  const Store& store;
  const Cancellation& cancellation;
  Compiler& compiler;
  FileCache& files;
  HeaderCache& headers;
  InputList& inputs;   // the job's own: all that no saved header's list covers
  Resolver& resolver;  // notes its misses in `inputs`

  [[nodiscard]] Context with(Resolver& other) const {
    return {job, flags, facts, store, cancellation, compiler, files, headers, inputs, other};
  }
  [[nodiscard]] std::string source_folder() const { return std::string(split_path(job.source.native()).folder); }
  [[nodiscard]] HeaderSearch forced_lookup(const std::string& name) const {
    return {.header = {.name = name, .quoted = true}, .beside = absolute_path("", job.working_directory)};
  }
};

}  // namespace fatwood::preprocess
