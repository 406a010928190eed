#include "engine/share/portable.h"

#include <fmt/format.h>

#include <algorithm>

#include "action/rules.h"
#include "base/text.h"
#include "engine/cache/request_actions.h"
#include "engine/share/temporary_paths.h"
#include "flags/nvcc.h"
#include "flags/summary.h"
#include "toolchain/gcc/gcc.h"
#include "toolchain/hip/hip.h"
#include "toolchain/link/device_link.h"
#include "toolchain/tools.h"

namespace fatwood {
namespace {

// Of the key's own form. The release stays out of it, so that a machine without compilers finds what others built.
constexpr std::uint64_t key_version = 1;

class Describer {
 public:
  explicit Describer(std::vector<Root>& roots) : roots_(roots) {}

  Hasher key;
  Hasher installation;

  // What stands for the folder in the key.
  std::string name_root(std::string folder, Root::Kind kind) {
    while (folder.ends_with('/')) folder.pop_back();
    if (!fs::path(folder).is_absolute()) return folder;
    auto root = std::ranges::find(roots_, folder, &Root::path);
    if (root == roots_.end()) root = roots_.insert(root, {folder, kind});
    return fmt::format("{}root {}", '\0', root - roots_.begin());
  }

  void add_flags(const Arguments& words, Dialect dialect = Dialect::gnu) {
    for (const Flag& flag : parse_flags(words, dialect)) {
      // Other spellings count as they stand, as they do in the keys that are in bundles and on remotes.
      if (flag.words[0] == "-ccbin") {
        installation.add(fs::path(flag.value).filename().native());
      } else if (flag.is({"-I", "-L"}) && flag.words[0].starts_with(flag.name)) {
        key.add(flag.name).add(name_root(flag.value, flag.is({"-I"}) ? Root::Kind::own : Root::Kind::libraries));
      } else if (flag.words[0] == "-isystem") {
        key.add(flag.name).add(name_root(flag.value, Root::Kind::headers));
      } else {
        for (const std::string& word : flag.words) key.add(word);
      }
    }
    key.add("end of flags");
  }

  // A CUDA toolkit from pip is linked by versioned names, and with a run path that comes last.
  void add_link_flags(Arguments flags) {
    const auto is_runtime = [](const std::string& flag) { return flag.starts_with("-l:libcudart.so."); };
    if (std::ranges::any_of(flags, is_runtime) && flags.back().starts_with("-Wl,-rpath,")) {
      installation.add(flags.back());
      flags.pop_back();
      for (std::string& flag : flags) {
        if (!flag.starts_with("-l:lib") || !contains(flag, ".so.")) continue;
        installation.add(flag);
        constexpr std::size_t start = std::string_view("-l:lib").size();
        flag = "-l" + flag.substr(start, flag.find(".so.") - start);
      }
    }
    add_flags(flags);
  }

  // The programs themselves are compared by content, but some act on their names.
  void add_command(const Arguments& command) {
    const Arguments flags = with_leading_flags(command, {});
    key.add(flags);
    const std::span programs(command.data(), command.size() - flags.size());
    for (const fs::path program : programs) installation.add(program.filename().native());
    const fs::path last = programs.empty() ? "" : programs.back();
    const bool has_folder = last.is_absolute() && last.parent_path().has_relative_path();
    roots_.push_back({has_folder ? last.parent_path() : "", Root::Kind::tools});
  }

  void add_variables(Environment variables) {
    for (const char* name : {"LIBRARY_PATH", "NVCC_CCBIN"}) {
      installation.add(variable(variables, name));
      variables.erase(name);
    }
    key.add(digest_of(variables));
  }

 private:
  std::vector<Root>& roots_;
};

// The launcher's, which keeps a relative path relative.
Arguments without_own_map(Arguments flags, const Request& request) {
  std::ranges::replace(flags, fmt::format("-fmacro-prefix-map={}/./=", request.working_directory.native()),
                       "-fmacro-prefix-map==");
  return flags;
}

}  // namespace

PortableRequest::PortableRequest(const Request& request, const BuildOptions& options) {
  Describer describer(roots);
  Hasher& hasher = describer.key;
  const bool is_object = request.product == Product::object;
  const std::string name =
      is_object ? fs::path(request.name).lexically_relative(request.working_directory).native() : request.name;
  hasher.add(key_version)
      .add(is_object ? without_random_names(name) : name)
      .add(static_cast<std::uint64_t>(request.product));
  hasher.add(std::uint64_t{options.slice}).add(describer.name_root(request.working_directory, Root::Kind::own));
  for (const Source& source : request.sources) {
    const std::string* text = generated_text(request, source);
    hasher.add(describer.name_root(source.path.parent_path(), Root::Kind::own)).add(source.path.filename().native());
    hasher.add(text != nullptr ? digest_of(*text) : try_digest_file(source.path).value_or(Digest()));
    hasher.add(static_cast<std::uint64_t>(source.language)).add(meaning_of_native(source.flags, request.environment));
    describer.add_flags(is_object ? without_own_map(source.flags, request) : source.flags, dialect_of(source.language));
    if (is_object) describer.name_root(std::string(temporary_part(source.path.native())), Root::Kind::own);
  }
  describer.add_link_flags(request.link_flags);
  for (const Arguments* words : {&request.cxx, &request.nvcc, &request.link_flags}) {
    hasher.add(meaning_of_native(*words, request.environment));
  }
  describer.add_command(request.cxx);
  describer.add_command(request.nvcc);
  if (!request.linker.empty()) {
    hasher.add("linker").add(meaning_of_native(request.linker, request.environment));
    describer.add_command(request.linker);
  }
  // Before there was a device link, the same request made a library that could not be loaded.
  if (needs_device_link(request)) hasher.add("device link");
  if (!request.hipcc.empty()) {
    hasher.add("hipcc");
    describer.add_command(request.hipcc);
  }
  describer.add_variables(request.hipcc.empty() ? variables_of(request.environment, {VariableKind::tool})
                                                : tool_variables(request.environment));
  key = hasher.finish();
  installation = describer.installation.add(rules_digest()).finish();
}

bool flags_record_paths(const Request& request) {
  return std::ranges::any_of(request.sources, [&](const Source& source) {
    if (source.language == Language::cxx) {
      return classify_host_flags(with_leading_flags(request.cxx, source.flags)).positions_matter;
    }
    if (source.language == Language::hip) return classify_hip_flags(all_hip_flags(request, source)).positions_matter;
    return classify_nvcc_flags(with_nvcc_variables(request, source)).positions_matter;
  });
}

}  // namespace fatwood
