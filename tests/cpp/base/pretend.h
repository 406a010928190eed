#pragma once

#include "base/files.h"
#include "base/this_program.h"

namespace fatwood {

// Copies the program of pretend_tool.cpp to a path, and returns that with the suffix that programs have.
inline fs::path install_pretend_tool(const fs::path& path) {
  const fs::path built = with_program_suffix(this_program().parent_path() / "pretend_tool");
  make_folders(path.parent_path());
  write_file_atomically(with_program_suffix(path), read_file(built), true);
  return with_program_suffix(path);
}

}  // namespace fatwood
