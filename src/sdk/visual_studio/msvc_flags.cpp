#include "sdk/visual_studio/msvc_flags.h"

#include <algorithm>
#include <array>

#include "base/shell.h"
#include "base/text.h"
#include "flags/parser.h"
#include "sdk/visual_studio/visual_studio.h"

namespace fatwood {
namespace {

struct Respelling {
  std::string_view gcc;   // with a * for any ending
  std::string_view msvc;  // with a * for that ending; empty to drop the flag
};

// The first that matches counts.
constexpr auto compiler_respellings = std::to_array<Respelling>({
    {"-O0", "/Od"},
    {"-Od", "/Od"},
    {"-Os", "/O1"},
    {"-O*", "/O2"},
    {"-g0", ""},
    {"-g*", "/Z7"},  // the others keep debugging information outside the object
    {"-std=c++*", "/std:c++*"},
    {"-std=gnu++*", "/std:c++*"},
    {"-isystem*", "-I*"},
    {"-include*", "/FI*"},
    {"-fopenmp", "/openmp"},
    {"-ffast-math", "/fp:fast"},
    {"-fp:*", "/fp:*"},
    {"-mavx", "/arch:AVX"},
    {"-mavx2", "/arch:AVX2"},
    {"-mfma", "/arch:AVX2"},
    {"-mavx512*", "/arch:AVX512"},
    {"-f*", ""},
    {"-m*", ""},
    {"-W*", ""},
    {"-l*", ""},
    {"-pthread", ""},
});

constexpr auto linker_respellings = std::to_array<Respelling>({
    {"-l:*", "*"},
    {"-lm", ""},
    {"-ldl", ""},
    {"-lpthread", ""},
    {"-l*", "*.lib"},
    {"-L*", "/LIBPATH:*"},
    {"-Wl,*", ""},
    {"-pthread", ""},
    {"-fopenmp", ""},
});

Arguments respelled(const Arguments& flags, std::span<const Respelling> table) {
  Arguments result;
  for (std::size_t index = 0; index < flags.size(); ++index) {
    std::string flag = flags[index];
    const bool takes_value = flag == "-isystem" || flag == "-include" || flag == "-l" || flag == "-L";
    if (takes_value && index + 1 < flags.size()) flag += flags[++index];
    const auto rule = std::ranges::find_if(table, [&](const Respelling& row) {
      return row.gcc.ends_with('*') ? flag.starts_with(row.gcc.substr(0, row.gcc.size() - 1)) : flag == row.gcc;
    });
    // -LIBPATH: is the linker's own.
    if (rule == table.end() || lower_case(flag).starts_with("-libpath:")) {
      result.push_back(flag);
    } else if (!rule->msvc.empty()) {
      result.push_back(replace_all(rule->msvc, "*", flag.substr(std::min(rule->gcc.size() - 1, flag.size()))));
    }
  }
  // cl heeds the last /arch, and GCC all of its -m flags.
  std::string widest;
  for (const std::string& flag : result) widest = flag.starts_with("/arch:AVX") ? std::max(widest, flag) : widest;
  std::erase_if(result, [&](const std::string& flag) { return flag.starts_with("/arch:AVX") && flag != widest; });
  return result;
}

// nvcc's own options are the same everywhere, but not those that it hands on.
Arguments respelled_for_nvcc(const Arguments& flags) {
  Arguments result = common_msvc_flags_for_nvcc();
  for (const Flag& flag : parse_flags(flags, Dialect::nvcc)) {
    if (flag.is({"-isystem"})) {
      result.push_back("-I" + flag.value);
    } else if (flag.is({"-Xcompiler"})) {
      const auto pieces = split(flag.value, ',');
      for (const std::string& piece : respelled({pieces.begin(), pieces.end()}, compiler_respellings)) {
        append(result, {"-Xcompiler", piece});
      }
    } else {
      append(result, flag.words);
    }
  }
  return result;
}

}  // namespace

Arguments windows_flag_words(std::span<const std::string> flags) {
  Arguments words;
  for (const std::string& flag : flags) {
    const std::string text = replace_all(trim(flag), "$$", "$");
    append(words, contains(text, " ") && !contains(text, "\"") ? Arguments{text} : split_windows_words(text));
  }
  return words;
}

Arguments common_msvc_flags() {
  return {"/MD",     "/wd4819", "/wd4251", "/wd4244", "/wd4267", "/wd4275",
          "/wd4018", "/wd4190", "/wd4624", "/wd4067", "/wd4068", "/EHsc"};
}

Arguments common_msvc_flags_for_nvcc() {
  Arguments flags;
  for (const std::string warning : {"dll_interface_conflict_dllexport_assumed", "dll_interface_conflict_none_assumed",
                                    "field_without_dll_interface", "base_class_has_different_dll_interface"}) {
    append(flags, {"-Xcudafe", "--diag_suppress=" + warning});
  }
  Arguments for_host = common_msvc_flags();
  std::ranges::reverse(for_host);  // torch's order
  for (const std::string& flag : for_host) append(flags, {"-Xcompiler", flag});
  return flags;
}

void respell_for_msvc(Request& request) {
  request.cxx = msvc_compiler(request.environment);
  for (Source& source : request.sources) {
    if (source.language == Language::cuda) {
      source.flags = respelled_for_nvcc(source.flags);
    } else {
      source.flags = respelled(source.flags, compiler_respellings);
      append(source.flags, common_msvc_flags());
    }
  }
  request.link_flags = respelled(request.link_flags, linker_respellings);
}

}  // namespace fatwood
