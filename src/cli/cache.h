#pragma once

#include <string>
#include <vector>

#include "build/build.h"

// The subcommands of `fatwood cache`. They print what they did, and throw Error.
namespace fatwood::cli {

void show_cache(const BuildOptions& options);
// Throws if any file was damaged.
void verify_cache(const BuildOptions& options);
// An empty size stands for the store's limit.
void prune_cache(const BuildOptions& options, const std::string& size);

// No names stand for all.
void export_cache(const BuildOptions& options, const std::string& file, const std::vector<std::string>& names);
void import_cache(const BuildOptions& options, const std::string& file);
void push_cache(const BuildOptions& options, const std::vector<std::string>& names);

}  // namespace fatwood::cli
