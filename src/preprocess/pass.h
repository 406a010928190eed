#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "preprocess/context.h"
#include "preprocess/transcript.h"

namespace fatwood::preprocess {

// One run of the preprocessor, and what it found on disk. The transcript points into it, so it stays where it is.
struct Pass {
  struct File {
    std::string path;
    HeaderPointer header;
  };

  ProcessResult process;
  // Nothing if the run did not reach the end of its source; all that follows is then empty too.
  std::optional<Transcript> transcript;
  std::size_t counter = 0;  // the next value of __COUNTER__, if the source ended in counter_probe

  std::vector<File> visited;                     // by visit; no header for the source and our own files
  std::map<std::string, HeaderPointer> found;    // every file that was read, or looked for and found
  std::vector<HeaderSearch> lookups;             // made by headers
  std::set<std::string> quoted_names_in_macros;  // which __has_include may look for beside any file

  // What the run took that no #include and no __has_include of a plain name accounts for.
  Inputs more_inputs;
  std::string unexpected;           // the first such thing, as a phrase
  bool looked_beside_copy = false;  // for a name that may be beside the source itself

  Reason why_uncacheable;  // why this may not be what the compiler saw

  void add_files_to(InputList& inputs) const;
};

constexpr std::string_view counter_probe = "\n\nfatwood_counter __COUNTER__\n";

struct PassRequest {
  Arguments flags;
  std::string file;
  bool has_counter_probe = false;
  std::vector<std::string> forced;      // the job's -include names that are among the flags
  const HeaderFacts* source = nullptr;  // if the file has the source's own text in it
};

// Runs again if a file was too new to be sure of.
[[nodiscard]] std::unique_ptr<Pass> run_pass(const Context& context, const PassRequest& request);

}  // namespace fatwood::preprocess
