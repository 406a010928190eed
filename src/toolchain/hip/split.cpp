// Clang's driver compiles a HIP file for each architecture, links and bundles the code objects, and only then compiles
// it for the host, with the bundle as data. Two changes let all the compiles run side by side:
//  - The host's compile gets a placeholder for the bundle, which is put into its object afterwards.
//  - Preprocessing is taken out, so that the text can be sliced before it is compiled.
// Its new offload driver makes bitcode for each architecture, packs that, and has a linker wrapper make the bundle.
// The steps run the compiler proper, which also spares each of them the start of hipcc and of the driver.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "toolchain/gcc/restored_source.h"
#include "toolchain/hip/hip.h"

namespace fatwood {
namespace {

constexpr std::string_view placeholder_file = "placeholder.hipfb";
constexpr std::string_view bundle_file = "unit.hipfb";

// The words of a `clang -cc1` command, by what they are for.
struct FrontEndCommand {
  Arguments common;         // the program first
  Arguments preprocessing;  // have done their work once the text is preprocessed
  Arguments language;       // matter before and after, and the preprocessing of a prefix has to see them
  Arguments compiling;      // would only keep sources and directories from sharing a prefix
  std::map<std::string, std::string> values;  // of the options that name files or the unit
  Arguments actions;

  [[nodiscard]] std::string value(const std::string& option) const {
    return values.contains(option) ? values.at(option) : "";
  }
};

template <std::size_t size>
bool starts_with_any(std::string_view word, const std::array<std::string_view, size>& starts) {
  return std::ranges::any_of(starts, [&](std::string_view start) { return word.starts_with(start); });
}

FrontEndCommand sort_words(const Arguments& command) {
  constexpr auto preprocessing =
      std::to_array<std::string_view>({"-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros"});
  constexpr auto naming = std::to_array<std::string_view>({"-o", "-x", "-main-file-name", "-fcuda-include-gpubinary"});
  constexpr auto language = std::to_array<std::string_view>({"-W", "-O", "-std="});
  FrontEndCommand sorted;
  // The last word is the source.
  for (std::size_t index = 0; index + 1 < command.size(); ++index) {
    const std::string& word = command[index];
    if (word == "-mllvm" || word.starts_with("-mlink-b")) {
      sorted.compiling.insert(sorted.compiling.end(), {word, command[++index]});
    } else if (std::ranges::count(naming, word) > 0) {
      sorted.values[word] = command[++index];
    } else if (word.starts_with("-cuid=")) {
      sorted.values["-cuid"] = word.substr(word.find('=') + 1);
    } else if (starts_with_any(word, preprocessing)) {
      sorted.preprocessing.push_back(word);
      if (std::ranges::count(preprocessing, word) > 0) sorted.preprocessing.push_back(command[++index]);
    } else if (word.starts_with("-emit-") || word == "-E" || word == "-S") {
      sorted.actions.push_back(word);
    } else if (word.ends_with(listed_directory) || word.starts_with("-fembed-offload-object")) {
      sorted.compiling.push_back(word);
    } else {
      (starts_with_any(word, language) ? sorted.language : sorted.common).push_back(word);
    }
  }
  return sorted;
}

std::string word_after(const Arguments& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  return words.end() - found >= 2 ? *std::next(found) : "";
}

// A path is a word, an option's value or an item of a list, and may be the start of another path.
bool replace_path(std::string& word, const std::string& listed, const std::string& own) {
  const std::size_t found = (word + ',').find(listed + ',');
  if (listed.empty() || found == std::string::npos) return false;
  if (found > 0 && word[found - 1] != '=' && word[found - 1] != ',') return false;
  word.replace(found, listed.size(), in_scratch(own));
  return true;
}

bool reads_source(const Arguments& command) {
  return command.size() > 2 && command[1] == "-cc1" && command.back() == listed_hip_source;
}

class HipSplitter {
 public:
  explicit HipSplitter(const HipUnit& unit) : unit_(unit) {}

  UnitPlan split(const ClangListing& listing) {
    // The views are of use even without a fast path, for they tell which files a source reads.
    for (const Arguments& command : listing.commands) {
      const std::string tool = fs::path(command[0]).filename();
      if (reads_source(command)) {
        add_compile(sort_words(command));
      } else if (tool.starts_with("lld") || tool.starts_with("ld.lld")) {
        add_link(command);
      } else if (tool.starts_with("clang-offload-bundler")) {
        add_bundle(command);
      } else if (tool.starts_with("llvm-offload-binary") || tool.starts_with("clang-offload-packager")) {
        add_packing(command);
      } else if (tool.starts_with("clang-linker-wrapper")) {
        add_wrapped_link(command);
      } else {
        rule_out_steps("it runs " + tool);
      }
    }
    const auto compresses = [](const Arguments& words) {
      return std::ranges::count(words, "--compress") + std::ranges::count(words, "-compress") > 0;
    };
    if (std::ranges::any_of(plan_.steps, makes_bitcode) && std::ranges::any_of(listing.commands, compresses)) {
      rule_out_steps("the only device objects are compressed");
    }
    if (plan_.objects.empty()) rule_out_steps("there is no host compile");
    if (std::ranges::count(plan_.views, "host", &View::name) != 1) plan_.views.clear();
    return std::move(plan_);
  }

 private:
  void rule_out_steps(const std::string& reason) {
    if (plan_.why_plain.empty()) plan_.why_plain = "the HIP compiler's list of steps is not understood: " + reason;
  }

  void add_compile(const FrontEndCommand& command) {
    const bool for_device = std::ranges::count(command.common, "-fcuda-is-device") > 0;
    // An architecture may come twice, with other features.
    std::string name = for_device ? word_after(command.common, "-target-cpu") : "host";
    while (std::ranges::count(plan_.views, name + ".hipi", &View::file) > 0) name += '+';
    View view{for_device ? "device " + name : name, command.common, command.preprocessing, name + ".hipi"};
    view.flags.insert(view.flags.end(), command.language.begin(), command.language.end());
    view.flags.insert(view.flags.end(), {"-x", "hip"});

    // Only in an object can it be seen whether a stripped body is missed. That of bitcode is in the bundle.
    const bool is_bitcode = for_device && std::ranges::count(command.actions, "-emit-llvm-bc") > 0;
    if (command.actions != Arguments{"-emit-obj"} && !is_bitcode) rule_out_steps("a compile makes no object");
    Step step{.role = for_device ? Role::compile_amd_device : Role::compile_host,
              .name = for_device ? "compile " + name : "compile",
              .arguments = command.common,
              .outputs = {name + (is_bitcode ? ".bc" : ".o")}};
    Arguments& words = step.arguments;
    for (const Arguments* more : {&command.actions, &command.language, &command.compiling}) {
      words.insert(words.end(), more->begin(), more->end());
    }
    const std::string listed_id = command.value("-cuid");
    if (!listed_id.empty()) words.push_back("-cuid=" + (unit_.id.empty() ? listed_id : unit_.id));
    words.insert(words.end(), {"-main-file-name", unit_.source.filename()});
    if (!for_device) take_out_bundle(step, command.value("-fcuda-include-gpubinary"));
    words.insert(words.end(), {"-o", in_scratch(step.outputs[0])});
    made_[command.value("-o")] = step.outputs[0];
    add(std::move(step));
    read_restored_source(plan_.steps.back(), view, unit_.source, "hip");
    plan_.views.insert(for_device ? plan_.views.end() : plan_.views.begin(), view);
    if (!for_device) add_insertion(name + ".o");
  }

  void take_out_bundle(Step& host_compile, const std::string& listed_bundle) {
    if (!made_.contains(listed_bundle) || made_[listed_bundle] != bundle_file)
      rule_out_steps("the host gets no bundle");
    plan_.given_files[std::string(placeholder_file)] = fat_binary_placeholder;
    host_compile.inputs.emplace(host_compile.inputs.begin(), placeholder_file);
    host_compile.arguments.insert(host_compile.arguments.end(),
                                  {"-fcuda-include-gpubinary", in_scratch(placeholder_file)});
  }

  void add_insertion(const std::string& host_object) {
    plan_.objects = {"unit.o"};
    add({.role = Role::insert_device,
         .name = "embed",
         .inputs = {std::string(bundle_file), host_object},
         .outputs = plan_.objects});
  }

  void add_link(const Arguments& command) {
    Step step = with_own_files(command, word_after(command, "-o"));
    if (step.inputs.size() != 1) return rule_out_steps("a code object has several parts");
    const std::string name = fs::path(step.inputs[0]).stem();
    step.role = Role::assemble_device;
    step.name = "link " + name;
    add_with_output(std::move(step), word_after(command, "-o"), name + ".hsaco");
  }

  void add_packing(const Arguments& command) {
    Step step = with_own_files(command, word_after(command, "-o"));
    step.role = Role::bundle_device;
    step.name = "pack";
    add_with_output(std::move(step), word_after(command, "-o"), "unit.out");
  }

  void add_wrapped_link(const Arguments& command) {
    if (std::ranges::count(command, "--emit-fatbin-only") == 0) rule_out_steps("the linker wrapper makes no bundle");
    Step step = with_own_files(command, word_after(command, "-o"));
    step.role = Role::assemble_device;
    step.name = "link devices";
    add_with_output(std::move(step), word_after(command, "-o"), std::string(bundle_file));
  }

  void add_bundle(const Arguments& command) {
    const auto output =
        std::ranges::find_if(command, [](const std::string& word) { return word.starts_with("-output"); });
    if (output == command.end()) return rule_out_steps("the bundle has no name");
    const std::string listed = output->substr(output->find('=') + 1);
    Step step = with_own_files(command, listed);
    step.role = Role::bundle_device;
    step.name = "bundle";
    add_with_output(std::move(step), listed, std::string(bundle_file));
  }

  // The driver makes up a temporary path for each file.
  Step with_own_files(const Arguments& command, const std::string& output) {
    if (output.empty()) rule_out_steps(command[0] + " writes nothing");
    Step step{.arguments = command};
    for (std::string& word : step.arguments) {
      for (const auto& [listed, own] : made_) {
        if (replace_path(word, listed, own)) step.inputs.push_back(own);
      }
    }
    if (step.inputs.empty()) rule_out_steps(command[0] + " reads nothing");
    return step;
  }

  void add_with_output(Step step, const std::string& listed, const std::string& own) {
    if (listed.empty()) return;
    for (std::string& word : step.arguments) replace_path(word, listed, own);
    step.outputs = {made_[listed] = own};
    add(std::move(step));
  }

  void add(Step step) {
    step.portable_arguments = step.arguments;
    for (std::string& word : step.arguments)
      word = replace_all(word, listed_directory, unit_.working_directory.native());
    plan_.steps.push_back(std::move(step));
  }

  const HipUnit& unit_;
  UnitPlan plan_;
  std::map<std::string, std::string> made_;  // from a path in the listing to our name for the file
};

}  // namespace

bool makes_bitcode(const Step& step) {
  return step.role == Role::compile_amd_device && step.outputs.at(0).ends_with(".bc");
}

UnitPlan split_hip(const ClangListing& listing, const HipUnit& unit) { return HipSplitter(unit).split(listing); }

}  // namespace fatwood
