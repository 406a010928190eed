// nvcc runs its tools one after another. Three changes let them run side by side, and be cached one by one:
//  - We write the module id, which cudafe++ would make up, so cicc need not wait for cudafe++.
//  - The fat binary becomes an object of its own, so the host compile neither waits for ptxas nor depends on it.
//  - Preprocessing is taken out, so that the text can be sliced before the other tools see it.
// The tools and their options change between releases. They are known by name, never by position.

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.h"
#include "flags/summary.h"
#include "toolchain/nvcc/nvcc.h"

namespace fatwood {
namespace {

constexpr std::string_view real_wrapper = "fatbinary.c";

class NotUnderstood : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

bool has(const Arguments& words, std::string_view word) { return std::ranges::count(words, word) > 0; }

// The value of `--option value` or `--option=value`; empty if there is none.
std::string value_of(const Arguments& words, const std::string& option) {
  for (std::size_t index = 0; index < words.size(); ++index) {
    if (words[index] == option && index + 1 < words.size()) return words[index + 1];
    if (words[index].starts_with(option + '=')) return words[index].substr(option.size() + 1);
  }
  return {};
}

// Removes the first `option` and the word after it.
void erase_option(Arguments& words, std::string_view option) {
  const auto found = std::ranges::find(words, option);
  if (words.end() - found >= 2) words.erase(found, found + 2);
}

std::string file_of(const Arguments& words, const std::string& option) {
  const std::string path = value_of(words, option);
  if (!path.starts_with(in_scratch(""))) throw NotUnderstood(fmt::format("{} lacks {}", words[0], option));
  return path.substr(in_scratch("").size());
}

// The scratch files that words mention, alone or after "file=".
std::vector<std::string> files_in(const Arguments& words) {
  std::vector<std::string> files;
  const std::string prefix = in_scratch("");
  for (const std::string& word : words) {
    const std::size_t found = word.find(prefix);
    if (found != std::string::npos) files.emplace_back(split(word.substr(found + prefix.size()), ',')[0]);
  }
  return files;
}

// nvcc names the host's files after the newest architecture if there are several. The names get into the text and the
// object, so they are made the same for any list of architectures.
std::vector<Arguments> with_fixed_host_names(std::vector<Arguments> commands) {
  const auto is_separation = [](const Arguments& command) { return fs::path(command[0]).filename() == "cudafe++"; };
  const auto separation = std::ranges::find_if(commands, is_separation);
  if (separation == commands.end()) return commands;
  const std::string stub = value_of(*separation, "--stub_file_name");
  const std::string host = value_of(*separation, "--gen_c_file_name");
  for (Arguments& command : commands) {
    std::ranges::replace(command, stub, "unit.cudafe1.stub.c");
    std::ranges::replace(command, in_scratch(stub), in_scratch("unit.cudafe1.stub.c"));
    std::ranges::replace(command, host, in_scratch("unit.cudafe1.cpp"));
  }
  return commands;
}

// The other files' names change with that list too, and mean nothing.
Arguments without_file_names(Arguments words) {
  for (std::string& word : words) {
    for (const std::string& file : files_in({word})) word = replace_all(word, in_scratch(file), scratch_mark);
  }
  return words;
}

class Splitter {
 public:
  Splitter(fs::path source, std::string module_id) : source_(std::move(source)), module_id_(std::move(module_id)) {}

  UnitPlan split(const NvccListing& listing) {
    if (!listing.why_plain.empty()) return {.why_plain = listing.why_plain};
    // The views are of use even without a fast path, for they tell which files a source reads.
    for (const Arguments& command : listing.commands) {
      if (has(command, "-E") && has(command, listed_source)) add_view(command);
    }
    try {
      for (const Arguments& command : with_fixed_host_names(listing.commands)) {
        if (!has(command, "-E") || !has(command, listed_source)) add_step(command);
      }
      if (plan_.objects.empty()) throw NotUnderstood("there is no host compile");
    } catch (const NotUnderstood& error) {
      rule_out_steps(fmt::format("nvcc's list of steps is not understood: {}", error.what()));
    }
    if (hides_preprocessing_) plan_.views.clear();
    return std::move(plan_);
  }

 private:
  void rule_out_steps(const std::string& reason) {
    if (plan_.why_plain.empty()) plan_.why_plain = reason;
  }

  FlagSummary classify(Arguments flags) {
    erase_option(flags, "-x");
    FlagSummary summary = classify_host_flags(flags);
    rule_out_steps(summary.why_plain);
    hides_preprocessing_ |= summary.hides_preprocessing;
    plan_.writes_beside_object |= summary.writes_beside_object;
    return summary;
  }

  void add_view(const Arguments& command) {
    const std::string architecture = value_of(command, "-D__CUDA_ARCH__");
    View view{.name = architecture.empty() ? "host" : "device " + architecture,
              .compiler = {command[0]},
              .flags = {command.begin() + 1, command.end()},
              .file = fs::path(value_of(command, "-o")).filename()};
    erase_option(view.flags, "-o");
    std::erase(view.flags, "-E");
    std::erase(view.flags, listed_source);
    classify(view.flags);
    made_.push_back(view.file);
    plan_.views.insert(architecture.empty() ? plan_.views.begin() : plan_.views.end(), std::move(view));
  }

  void add_step(const Arguments& command) {
    const std::string tool = fs::path(command[0]).filename();
    if (tool == "cudafe++") {
      add_separation(command);
    } else if (tool == "cicc") {
      add_device_compile(command);
    } else if (tool == "ptxas") {
      // With no output it only checks PTX that is embedded as it is.
      add({.role = Role::assemble_device, .name = "ptxas " + value_of(command, "-arch"), .arguments = command},
          has(command, "-o") ? Arguments{file_of(command, "-o")} : Arguments());
    } else if (tool == "fatbinary") {
      add_bundle(command);
    } else if (has(command, "-c") && !plan_.views.empty() && command[0] == plan_.views[0].compiler[0]) {
      add_host_compile(command);
    } else if (tool != "rm") {
      throw NotUnderstood(fmt::format("it runs {}", tool));
    }
  }

  // `unused` are files that the tool writes and nothing reads. Any other file that it names must have been made.
  void add(Step step, const Arguments& outputs, const Arguments& unused = {}) {
    for (const std::string& file : files_in(step.arguments)) {
      if (has(outputs, file) || has(unused, file)) continue;
      if (!has(made_, file)) throw NotUnderstood(fmt::format("nothing makes {}", file));
      step.inputs.insert(plan_.given_files.contains(file) ? step.inputs.begin() : step.inputs.end(), file);
    }
    if (step.inputs.empty()) throw NotUnderstood(fmt::format("{} reads nothing", step.name));
    step.outputs = outputs;
    made_.insert(made_.end(), outputs.begin(), outputs.end());
    if (step.portable_arguments.empty()) step.portable_arguments = without_file_names(step.arguments);
    for (std::string& word : step.arguments) word = replace_all(word, listed_source, source_.native());
    plan_.steps.push_back(std::move(step));
  }

  void supply(const std::string& file, const std::string& text) {
    plan_.given_files[file] = text;
    made_.push_back(file);
  }

  void take_over_module_id(Arguments& command) {
    std::erase(command, "--gen_module_id_file");
    supply(file_of(command, "--module_id_file_name"), module_id_);
  }

  void add_separation(Arguments command) {
    if (!stub_.empty()) throw NotUnderstood("it runs cudafe++ twice");
    take_over_module_id(command);
    stub_ = value_of(command, "--stub_file_name");
    // nvcc leaves it to cicc to warn of what is not used, and that does not get all of the host's code.
    plan_.warnings_may_be_errors = std::ranges::any_of(command, [](const std::string& word) {
      return word == "--promote_warnings" || word.starts_with("--diag_error");
    });
    if (!plan_.warnings_may_be_errors) command.insert(command.begin() + 1, "--diag_warning=177,550");
    add({.role = Role::separate_host, .name = "cudafe++", .arguments = command},
        {file_of(command, "--gen_c_file_name")});
  }

  void add_device_compile(Arguments command) {
    if (has(command, "-olto")) throw NotUnderstood("the device code is optimised at the link");
    is_relocatable_ = has(command, "--device-c");
    take_over_module_id(command);
    wrapper_ = value_of(command, "--include_file_name");
    const bool debugs = std::ranges::any_of(command, [](const std::string& word) {
      return word == "-g" || contains(word, "line-info") || contains(word, "debug");
    });
    add({.role = Role::compile_device,
         .name = "cicc " + value_of(command, "-arch"),
         .arguments = command,
         .positions_matter = debugs},
        {file_of(command, "-o"), file_of(command, "--stub_file_name")},
        {file_of(command, "--gen_c_file_name"), file_of(command, "--gen_device_file_name")});
  }

  void add_bundle(const Arguments& command) {
    if (file_of(command, "--embedded-fatbin") != wrapper_) throw NotUnderstood("the stub includes another fat binary");
    // With line information the source's path is written into it.
    const bool names_source = contains(value_of(command, "--ident"), listed_source);
    Step step{.role = Role::bundle_device, .name = "fatbinary", .arguments = command, .positions_matter = names_source};
    // The device linker wants it in the host's object.
    if (is_relocatable_) {
      fatbin_ = file_of(command, "--create");
      return add(step, {fatbin_, wrapper_});
    }
    // The assembler looks for it in the working folder first, so it needs a name that nothing there has.
    fatbin_ = module_id_ + ".fatbin";
    const std::string created = in_scratch(file_of(command, "--create"));
    for (std::string& word : step.arguments) {
      if (word.ends_with(created)) word = replace_all(word, created, in_scratch(fatbin_));
      word = replace_all(word, in_scratch(wrapper_), in_scratch(real_wrapper));
    }
    add(step, {fatbin_}, {std::string(real_wrapper)});
    plan_.steps.back().checked_output = real_wrapper;
  }

  void add_host_compile(const Arguments& command) {
    if (fatbin_.empty() || !has(made_, stub_) || !plan_.objects.empty()) throw NotUnderstood("they are out of order");
    Arguments flags(command.begin() + 1, command.end());
    erase_option(flags, "-o");
    std::erase_if(flags, [](const std::string& word) { return word == "-c" || word.starts_with(scratch_mark); });
    const FlagSummary summary = classify(flags);
    plan_.objects = {file_of(command, "-o")};
    if (!is_relocatable_) add_embedding(command[0], summary.compiling);

    // The folders searched do not count: the few headers that the stub reads are recorded instead.
    // Nor do the architectures: the text has been preprocessed, and those headers only ask whether there is one.
    Arguments portable = {"-c"};
    for (std::size_t index = 0; index < flags.size(); ++index) {
      if (flags[index] == "-isystem")
        ++index;
      else if (!flags[index].starts_with("-I") && !flags[index].starts_with("-D__CUDA_ARCH"))
        portable.push_back(flags[index]);
    }
    add({.role = Role::compile_host,
         .name = "compile",
         .arguments = command,
         .inputs = {stub_, wrapper_},
         .portable_arguments = portable,
         .positions_matter = summary.positions_matter},
        {plan_.objects[0]});
    for (Step& step : plan_.steps) {
      if (step.role == Role::separate_host) step.positions_matter = summary.positions_matter;
    }
  }

  void add_embedding(const std::string& compiler, const Arguments& flags) {
    const std::string symbol = "fatwood_fatbin" + module_id_;
    supply(wrapper_, fmt::format(R"(#include "fatbinary_section.h"
extern "C" {{
extern __attribute__((visibility("hidden"))) const unsigned long long {0}[];
static const __fatBinC_Wrapper_t __fatDeviceText __attribute__((aligned(8), section(".nvFatBinSegment"))) =
    {{0x466243b1, 1, {0}, 0}};
}}
)",
                                 symbol));
    // C++ and not assembly, so that the compiler adds the notes that keep the stack closed to execution.
    supply("fatbin.ii", fmt::format(R"(__asm__(".pushsection .nv_fatbin, \"a\"\n.balign 8\n.globl {0}\n.hidden {0}\n"
        "{0}:\n.incbin \"{1}\"\n.balign 8\n.popsection\n");
)",
                                    symbol, fatbin_));
    Arguments command = {compiler};
    append(command, flags);
    command.insert(command.end(), {"-g0", "-w", "-fno-sanitize=all", "-Xassembler", fmt::format("-I{}", scratch_mark),
                                   "-c", in_scratch("fatbin.ii"), "-o", in_scratch("fatbin.o")});
    add({.role = Role::embed_device, .name = "embed", .arguments = command, .inputs = {fatbin_}}, {"fatbin.o"});
    plan_.objects.emplace_back("fatbin.o");
  }

  fs::path source_;
  std::string module_id_;
  UnitPlan plan_;
  Arguments made_;
  bool hides_preprocessing_ = false;
  bool is_relocatable_ = false;
  std::string stub_;     // the one that the host file includes
  std::string wrapper_;  // the file that the stub includes for the fat binary
  std::string fatbin_;
};

}  // namespace

UnitPlan split_nvcc(const NvccListing& listing, const fs::path& source, const std::string& module_id) {
  return Splitter(source, module_id).split(listing);
}

bool is_usual_fatbin_wrapper(std::string_view text) {
  return contains(text, "\".nvFatBinSegment\"") && contains(text, ".section .nv_fatbin,") &&
         contains(text, "__fatBinC_Wrapper_t __fatDeviceText") && contains(text, "{ 0x466243b1, 1, fatbinData, 0 }");
}

}  // namespace fatwood
