#include "build/sharing/portable.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "build/keys.h"
#include "toolchain/device_link.h"
#include "toolchain/fingerprint.h"
#include "toolchain/flags.h"
#include "toolchain/hip.h"
#include "toolchain/host.h"

namespace fatwood {
namespace {

// In place of fatwood's version, so that bundles and remotes outlive a release. Raise it if a fault is found that makes
// earlier products wrong.
constexpr std::uint64_t generation = 1;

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

  void add_flags(const Arguments& flags) {
    for (std::size_t index = 0; index < flags.size(); ++index) {
      const auto value_of = [&](std::string_view option) {
        return flags[index] == option && index + 1 < flags.size() ? flags[++index] : flags[index].substr(option.size());
      };
      const std::string& flag = flags[index];
      if (flag == "-ccbin") {
        installation.add(fs::path(value_of("-ccbin")).filename().native());
      } else if (flag.starts_with("-I")) {
        key.add("-I").add(name_root(value_of("-I"), Root::Kind::own));
      } else if (flag.starts_with("-L")) {
        key.add("-L").add(name_root(value_of("-L"), Root::Kind::libraries));
      } else if (flag == "-isystem") {
        key.add(flag).add(name_root(value_of(flag), Root::Kind::headers));
      } else {
        key.add(flag);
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

}  // namespace

PortableRequest::PortableRequest(const Request& request, const BuildOptions& options) {
  Describer describer(roots);
  Hasher& hasher = describer.key;
  hasher.add(generation).add(request.name).add(static_cast<std::uint64_t>(request.product));
  hasher.add(std::uint64_t{options.slice}).add(describer.name_root(request.working_directory, Root::Kind::own));
  for (const Source& source : request.sources) {
    const std::string* text = generated_text(request, source);
    hasher.add(describer.name_root(source.path.parent_path(), Root::Kind::own)).add(source.path.filename().native());
    hasher.add(text != nullptr ? digest_of(*text) : try_digest_file(source.path).value_or(Digest()));
    hasher.add(static_cast<std::uint64_t>(source.language)).add(meaning_of_native(source.flags, request.environment));
    describer.add_flags(source.flags);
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
  Environment variables = tool_variables(request.environment);
  if (request.hipcc.empty()) {
    std::erase_if(variables, [](const auto& entry) { return is_hip_variable(entry.first); });
  } else {
    hasher.add("hipcc");
    describer.add_command(request.hipcc);
  }
  describer.add_variables(variables);
  key = hasher.finish();
  installation = describer.installation.finish();
}

bool flags_record_paths(const Request& request) {
  return std::ranges::any_of(request.sources, [&](const Source& source) {
    if (source.language == Language::cxx) {
      return classify_host_flags(with_leading_flags(request.cxx, source.flags)).positions_matter;
    }
    if (source.language == Language::hip) return classify_hip_flags(all_hip_flags(request, source)).positions_matter;
    // nvcc hands flags on in lists.
    std::string text =
        variable(request.environment, "NVCC_PREPEND_FLAGS") + ' ' + variable(request.environment, "NVCC_APPEND_FLAGS");
    for (const std::string& flag : with_leading_flags(request.nvcc, source.flags)) text += ' ' + flag;
    std::ranges::replace_if(
        text, [](char letter) { return letter == ',' || letter == '='; }, ' ');
    return std::ranges::any_of(split(text, ' '), [](std::string_view view) {
      const std::string word(view);
      const bool for_host = (word.starts_with("-g") && word != "-gencode") || word.starts_with("-fsanitize") ||
                            word.starts_with("-fprofile") || word == "--debug" || word == "--coverage";
      return for_host || classify_nvcc_flags({&word, 1}).positions_matter;
    });
  });
}

}  // namespace fatwood
