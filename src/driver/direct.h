#pragma once

#include "engine/build.h"
#include "frontend/direct/file_build.h"
#include "frontend/direct/module.h"

namespace fatwood {

// Builds the job and makes its output appear, by rename. Throws what make_request and build throw.
BuildResult build_files(const FileBuild& job, const BuildOptions& options);

// Makes the library appear at `output`, an absolute path, by rename. Throws what make_request and build throw.
BuildResult build_module(const ModuleDescription& module, const fs::path& output, const Caller& caller,
                         const BuildOptions& options);

}  // namespace fatwood
