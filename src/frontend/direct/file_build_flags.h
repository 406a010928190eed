#pragma once

#include "frontend/direct/file_build.h"

namespace fatwood {

// Each adds the job's sources to the request, with their tools, flags and libraries. The job's paths are absolute.
void add_host_sources(Request& request, const FileBuild& job);
void add_cuda_sources(Request& request, const FileBuild& job);
void add_hip_sources(Request& request, const FileBuild& job);

}  // namespace fatwood
