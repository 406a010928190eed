#pragma once

#include <span>

#include "base/path.h"
#include "engine/build.h"
#include "plan/request.h"

namespace fatwood {

// The folder in which torch's users expect to find things. Any number of processes may use one folder for different
// code, so no build depends on what is in it, and one that cannot be written is left alone.

// For people who follow a diagnostic to its line.
void write_generated_files(std::span<const GeneratedFile> files);

// Makes the product appear at `visible`, and returns a path to load it from, which no other build will replace.
//
// That path is a hidden hard link beside `visible`, named after the content. So $ORIGIN means what it does with torch,
// and the loader knows a later load of `visible` for the same library. For a program the path is a link to that, in
// .programs/<content>, so that it runs under its own name.
[[nodiscard]] fs::path deliver(const BuildResult& result, const fs::path& visible, Product product);

}  // namespace fatwood
