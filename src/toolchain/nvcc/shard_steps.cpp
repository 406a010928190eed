#include "toolchain/nvcc/shard_steps.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/cpp_text.h"
#include "base/text.h"
#include "object/elf.h"
#include "object/patch.h"
#include "object/symbols.h"
#include "runtime/sources.h"

namespace fatwood {
namespace {

const Step& step_of(const UnitPlan& plan, Role role) { return *std::ranges::find(plan.steps, role, &Step::role); }

std::string registrar_of(const UnitPlan& plan) { return "fatwood_register" + module_id_of(plan); }

constexpr std::string_view recipe_section = ".fatwood_recipe";

// `content` is a line for the assembler.
std::string labelled(std::string_view label, std::string_view section, std::string_view content) {
  return fmt::format(R"(__asm__(".pushsection {1}, \"a\"\n.balign 8\n{0}: {2}\n.balign 8\n.popsection");
extern "C" __attribute__((visibility("hidden"))) const char {0}[];
)",
                     label, section, content);
}

Embedding embedding(const UnitPlan& plan, std::vector<std::string> files, std::string source) {
  Step step = step_of(plan, Role::embed_device);
  const std::string given = step.inputs.front();
  const std::string name = "registrar.cpp";
  std::ranges::replace(step.arguments, in_scratch(given), in_scratch(name));
  for (Arguments* words : {&step.arguments, &step.portable_arguments}) append(*words, {"-O0", "-fexceptions"});
  step.inputs = std::move(files);
  step.inputs.insert(step.inputs.begin(), name);
  return {std::move(step), std::move(source)};
}

}  // namespace

Reason why_no_shards(const UnitPlan& plan) {
  if (std::ranges::count(plan.steps, Role::embed_device, &Step::role) == 0) return "its device code is relocatable";
  for (const Step& step : steps_of(plan, {Role::compile_device, Role::assemble_device})) {
    for (const std::string& word : step.arguments) {
      if (word == "-g" || word == "--device-debug") return "-G describes them all at once";
      if (word == "--c++03" || word == "--c++11" || word == "--c++14") return "it takes C++17 to choose among them";
      for (const std::string_view option : {"-split-compile", "--entry", "-Ofast-compile"}) {
        if (contains(word, option)) return fmt::format("{} is given {}", step.name, word);
      }
    }
  }
  return {};
}

std::string module_id_of(const UnitPlan& plan) {
  return plan.given_files.at(step_of(plan, Role::compile_device).inputs.at(0));
}

Step with_prefix(const UnitPlan& plan, Step step, std::string_view prefix) {
  const std::string folder = in_scratch("");
  for (std::string& word : step.arguments) {
    const std::size_t found = word.find(folder);
    if (found != std::string::npos && !plan.given_files.contains(word.substr(found + folder.size()))) {
      word.insert(found + folder.size(), prefix);
    }
  }
  for (std::vector<std::string>* files : {&step.inputs, &step.outputs}) {
    for (std::string& file : *files) {
      if (!plan.given_files.contains(file)) file.insert(0, prefix);
    }
  }
  if (!step.checked_output.empty()) step.checked_output.insert(0, prefix);
  return step;
}

// The stub hands its registering function to __cudaRegisterBinary. That is called once without a module, to tell what
// there is, and once with the module that has the variables.
std::string shard_wrapper(const UnitPlan& plan) {
  return fmt::format(R"(#pragma GCC system_header
extern "C" __attribute__((visibility("hidden"))) void {0}(void (*)(void**), const void*, const char*);
#undef __cudaRegisterBinary
#define __cudaRegisterBinary(all) {0}(all, 0, 0)
#define __cudaRegisterFunction(module, host, device, name, ...) ((module) ? (void)0 : {0}(0, host, name))
#define __cudaRegisterVar(module, host, ...) ((module) ? __cudaRegisterVar(module, host, __VA_ARGS__) : {0}(0, host, 0))
)",
                     registrar_of(plan));
}

Embedding embed_shards(const UnitPlan& plan, std::span<const Shard> shards) {
  std::vector<std::string> files;
  std::string data;
  std::string fatbins;
  std::map<std::string_view, std::size_t> homes;
  for (std::size_t number = 0; number < shards.size(); ++number) {
    const std::string label = fmt::format("fatwood_shard_{}", number);
    files.push_back(shards[number].fatbin);
    data += labelled(label, ".nv_fatbin", fmt::format(R"(.incbin \"{}\")", files.back()));
    fatbins += fmt::format("    {{{}}},\n", label);
    for (const std::string& kernel : shards[number].kernels) homes[kernel] = number;
  }
  std::string kernels;
  for (const auto& [name, shard] : homes) kernels += fmt::format("    {{\"{}\", {}}},\n", name, shard);
  return embedding(plan, std::move(files),
                   fmt::format(R"({}{}
__attribute__((section(".nvFatBinSegment"))) static const fatwood::runtime::Fatbin fatbins[] = {{
{}}};
static fatwood::runtime::ShardedKernel kernels[] = {{
{}    {{}}}};
extern "C" __attribute__((visibility("hidden"))) void {}(void (*all)(void**), const void* host, const char* name) {{
  fatwood::runtime::register_shards(fatbins, kernels, all, host, name);
}}
)",
                               runtime::shards_source(), data, fatbins, kernels, registrar_of(plan)));
}

Embedding embed_recipe(const UnitPlan& plan, const fs::path& program) {
  const Arguments& flags = plan.views.at(0).flags;
  const auto release =
      std::ranges::find_if(flags, [](auto& flag) { return flag.starts_with("-D__CUDACC_VER_MAJOR__="); });
  return embedding(plan, {},
                   fmt::format(R"(#define FATWOOD_CUDA_MAJOR {}
{}{}
extern "C" __attribute__((visibility("hidden"))) void {}(void (*all)(void**), const void* host, const char* name) {{
  std::uint64_t size;
  std::memcpy(&size, fatwood_recipe, 8);
  static auto& file = *new fatwood::runtime::LazyFile({}, fatwood_recipe + 8, fatwood_recipe + 8 + size);
  fatwood::runtime::register_lazily(file, all, host, name);
}}
)",
                               release == flags.end() ? 0 : number_after(*release, "=").value_or(0),
                               runtime::lazy_source(), labelled("fatwood_recipe", recipe_section, ".quad 0"),
                               registrar_of(plan), quote_file_name(program.native())));
}

std::string with_recipe(std::string_view embedding, std::string_view recipe) {
  constexpr std::size_t word = 8;
  const object::Elf elf = object::read_elf(embedding);
  const auto section = std::ranges::find(elf.sections, recipe_section, &object::Elf::Section::name);
  if (section == elf.sections.end()) throw Error(ErrorKind::damaged, "the object has no place for its recipe");
  std::string content(word, '\0');
  object::put_number(content, 0, recipe.size(), word);
  std::string completed(embedding);
  object::replace_section(completed, section - elf.sections.begin(), content.append(recipe), word);
  return completed;
}

Arguments link_flags_for_recipe(std::string_view object) {
  constexpr std::string_view wrap = "__wrap_";
  Arguments flags;
  if (!contains(object, "fatwood_recipe")) return flags;
  for (const std::string_view symbol : defined_elf_symbols(object)) {
    if (symbol.starts_with(wrap)) flags.push_back(fmt::format("-Wl,--wrap={}", symbol.substr(wrap.size())));
  }
  return flags;
}

}  // namespace fatwood
