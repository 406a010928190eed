#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/binary.h"
#include "base/files.h"
#include "plan/request.h"

namespace fatwood {

// The state of a tool or a shared library, which may be far too large to hash on every load. A small file, as wrapper
// scripts are, counts by content. A large one counts by size and modification time, which survive a container image.
struct Stamp {
  std::string path;
  Digest state;  // zero for a file that is absent

  [[nodiscard]] static Stamp of(const fs::path& path);
  friend bool operator==(const Stamp&, const Stamp&) = default;
};

using Stamps = std::vector<Stamp>;

// The path of the first file that is no longer as stamped.
[[nodiscard]] std::optional<std::string> first_outdated(const Stamps& stamps);
// Of the states alone, so that tools may move.
[[nodiscard]] Digest digest_of(const Stamps& stamps);

void write_stamps(BinaryWriter& writer, const Stamps& stamps);
[[nodiscard]] Stamps read_stamps(BinaryReader& reader);

// The variables through which the environment changes what compilers and linkers make.
[[nodiscard]] Environment tool_variables(const Environment& environment);
// Whether it is one of those that only hipcc and Clang on HIP read.
[[nodiscard]] bool is_hip_variable(std::string_view name);
[[nodiscard]] Digest digest_of(const Environment& environment);

// All that can be known of the tools without starting one: the programs that a command's words name and those that
// compilers look for on PATH. Every match on PATH counts, because wrappers such as ccache go on to the next.
[[nodiscard]] Stamps visible_tools(const Arguments& command, const Environment& environment,
                                   const fs::path& working_directory);

// What "native" stands for on this machine if a flag uses it, and otherwise an empty string.
[[nodiscard]] std::string meaning_of_native(std::span<const std::string> flags, const Environment& environment);

}  // namespace fatwood
