#include "flags/table.h"

#include <algorithm>
#include <array>

namespace fatwood {
namespace {

using enum Effect;
using enum Form;

constexpr auto gnu_options = std::to_array<Option>({
    {"-flto", prefix, at_link},
    // These emit, count or judge code that nothing uses.
    {"-fkeep-", prefix, unsliced},
    {"-femit-all-decls", exact, unsliced},
    {"-fno-toplevel-reorder", exact, unsliced},
    {"-fno-eliminate-unused-debug-", prefix, unsliced},
    {"-fwhole-program", prefix, unsliced},
    {"-fvisibility-from-dllstorageclass", exact, whole},
    {"-fplugin", prefix, whole},
    {"-fpass-plugin", prefix, whole},
    {"-fsyntax-only", exact, whole},
    {"-Wsystem-headers", exact, unsliced},
    // A macro counts as used only where the compiler sees it expanded.
    {"-Wunused-macros", exact, unsliced},
    {"-Werror=unused-macros", exact, unsliced},
    {"-Weverything", exact, unsliced},
    {"-Werror=everything", exact, unsliced},
    // Their checks record the columns of library text.
    {"-fsanitize", prefix, whole},

    {"-fprofile-use", prefix, profile},
    {"-fprofile-instr-use", prefix, profile},
    {"-fauto-profile", prefix, profile},
    {"-fbranch-probabilities", exact, profile},
    {"-fprofile-arcs", exact, side_output},
    {"-fprofile-generate", prefix, side_output},
    {"-fprofile-note=", prefix, side_output},
    {"-fprofile-", prefix, whole},
    {"-fcoverage-", prefix, whole},
    {"-coverage", exact, side_output, "--coverage"},
    {"-ftest-coverage", exact, side_output},

    // These make reports, which people expect to be of their whole source.
    {"-save-temps", prefix, side_output},
    {"--save-temps", prefix, side_output},
    {"-gsplit-dwarf", prefix, side_output},
    {"-fdump-", prefix, side_output},
    {"-fstack-usage", exact, side_output},
    {"-fcallgraph-info", prefix, side_output},
    {"-fsave-optimization-record", prefix, side_output},
    {"-foptimization-record-", prefix, side_output},
    {"-ftime-trace", prefix, side_output},
    {"-fopt-info", prefix, whole},
    {"-fdiagnostics-format", prefix, whole},
    {"-fdiagnostics-add-output", prefix, side_output},
    {"-fdiagnostics-set-output", prefix, side_output},
    {"-aux-info", equals, side_output},
    {"-serialize-diagnostics", separate, side_output, "--serialize-diagnostics"},
    {"-ftime-report", prefix, whole},
    {"-fproc-stat-report=", prefix, whole},

    // These change what preprocessed text is, or need more than it holds.
    {"-x", operand, whole},
    {"-g3", exact, unsliced},
    {"-ggdb3", exact, unsliced},
    {"-fdebug-macro", exact, unsliced},
    {"-fmodule", prefix, opaque},
    {"-fcxx-modules", exact, opaque},
    {"-fpch-", prefix, opaque},
    {"-fpreprocessed", exact, opaque},
    {"-fdirectives-only", exact, whole},
    {"-fdebug-cpp", exact, whole},
    {"-finput-charset", prefix, whole},
    {"-fopenacc", prefix, whole},
    {"-fopenmp-targets", prefix, whole},
    {"-foffload", prefix, whole},
    {"-fsycl", prefix, whole},
    {"-fms-", prefix, unsliced},
    {"-include-pch", operand, opaque},
    {"-P", exact, opaque},
    {"-MD", exact, opaque},
    {"-MMD", exact, opaque},
    {"-MP", exact, opaque},
    {"-MF", operand, opaque},
    {"-MT", operand, opaque},
    {"-MQ", operand, opaque},
    {"-MJ", operand, opaque},
    {"-M", prefix, opaque},
    {"-dumpdir", separate, opaque},
    {"-dumpbase", separate, opaque},
    {"-d", prefix, opaque},
    {"-c", exact, whole, "--compile"},
    {"-o", operand, whole},

    // What these hand on decides. See parser.cpp.
    {"-Wp,", prefix, whole},
    {"-Wa,", prefix, compiles},
    {"-Xassembler", separate, whole},
    {"-Xpreprocessor", separate, whole},
    {"-Xclang", separate, unknown},

    {"-I-", exact, preprocesses_whole},
    {"-isystem-after", operand, preprocesses_whole},
    {"-imacros", operand, preprocesses_whole},
    {"-D", operand, preprocesses},
    {"-U", operand, preprocesses},
    {"-I", operand, preprocesses},
    {"-isystem", operand, preprocesses},
    {"-iquote", operand, preprocesses},
    {"-idirafter", operand, preprocesses},
    {"-isysroot", operand, preprocesses},
    {"-include", operand, preprocesses},
    {"-nostdinc", prefix, preprocesses},
    {"-stdlib=", prefix, preprocesses},
    {"--sysroot", equals, preprocesses},
    {"-B", operand, unknown},

    {"-l", operand, links},
    {"-L", operand, links},
    {"-T", operand, links},
    {"-Wl,", prefix, links},
    {"-Xlinker", separate, links},
    {"-fuse-ld=", prefix, links},
    {"-shared", exact, links},
    {"-rdynamic", exact, links},
    {"-static-lib", prefix, links},
    {"-s", exact, links},

    {"-g0", exact, compiles},
    {"--gcc-toolchain=", prefix, compiles},
    {"-g", prefix, positions},
    {"-mllvm", equals, compiles},
    {"--param", equals, compiles},
    {"-target", separate, compiles, "--target"},
    {"-std=", prefix, compiles, "--std"},
    {"-O", prefix, compiles},
    {"-W", prefix, compiles},
    {"-f", prefix, compiles},
    {"-m", prefix, compiles},
    {"-w", exact, compiles},
    {"-pedantic", prefix, compiles},
    {"-pipe", exact, compiles},
    {"-pthread", exact, compiles},
    {"-Qunused-arguments", exact, compiles},
});

constexpr auto hip_options = std::to_array<Option>({
    {"-fgpu-rdc", exact, whole},
    {"-x", operand, compiles},  // the plan has the last word on the language
    {"--offload-arch=", prefix, compiles},
    {"--amdgpu-target=", prefix, compiles},
    {"--cuda-gpu-arch=", prefix, compiles},
    {"--offload-compress", prefix, compiles},
    {"--offload-new-driver", exact, compiles},
    {"--no-offload-", prefix, compiles},
    {"--gpu-max-threads-per-block=", prefix, compiles},
    {"--rocm-", prefix, compiles},
    {"--hip-", prefix, compiles},
    {"--hipcc-", prefix, compiles},
    {"-nogpulib", exact, compiles},
    {"-nogpuinc", exact, compiles},
    {"-cuid=", prefix, compiles},
    {"-Xarch_", prefix, compiles},  // the flag that follows is classified in its turn
    {"-Rpass", prefix, positions},
});

// nvcc itself says what its options do, by listing its steps. So these are only the options that take a value, those
// that fatwood asks about, and those whose effect the list does not show.
constexpr auto nvcc_options = std::to_array<Option>({
    {"-rdc", equals, compiles, "--relocatable-device-code"},
    {"-dc", exact, compiles, "--device-c"},
    {"-dlto", exact, whole, "--dlink-time-opt"},
    {"-ewp", exact, whole, "--extensible-whole-program"},
    {"-keep-device-functions", exact, whole, "--keep-device-functions"},
    {"-src-in-ptx", exact, whole, "--source-in-ptx"},
    {"-optf", equals, whole, "--options-file"},
    {"-keep", exact, side_output, "--keep"},
    {"-keep-dir", equals, side_output, "--keep-dir"},
    {"-save-temps", exact, side_output, "--save-temps"},
    {"-time", equals, whole, "--time"},
    {"-fdevice-time-trace", equals, side_output, "--fdevice-time-trace"},
    {"-g", exact, positions, "--debug"},
    {"-G", exact, positions, "--device-debug"},
    {"-lineinfo", exact, positions, "--generate-line-info"},

    {"-c", exact, compiles, "--compile"},
    {"-E", exact, compiles, "--preprocess"},
    {"-M", exact, compiles, "--generate-dependencies"},
    {"-MM", exact, compiles, "--generate-nonsystem-dependencies"},
    {"-MD", exact, compiles, "--generate-dependencies-with-compile"},
    {"-MMD", exact, compiles, "--generate-nonsystem-dependencies-with-compile"},
    {"-MP", exact, compiles, "--generate-dependency-targets"},
    {"-MT", equals, compiles, "--dependency-target-name"},
    {"-MF", equals, whole, "--dependency-output"},
    {"-o", equals, compiles, "--output-file"},
    {"-odir", equals, compiles, "--output-directory"},
    {"-x", equals, compiles, "--x"},
    {"-v", exact, compiles, "--verbose"},
    {"-V", exact, compiles, "--version"},
    {"-h", exact, compiles, "--help"},
    {"-t", equals, compiles, "--threads"},
    {"-dryrun", exact, compiles, "--dryrun"},

    // What these hand on is classified where it turns up in a step.
    {"-Xcompiler", equals, compiles, "--compiler-options"},
    {"-Xptxas", equals, compiles, "--ptxas-options"},
    {"-Xnvlink", equals, compiles, "--nvlink-options"},
    {"-Xlinker", equals, compiles, "--linker-options"},
    {"-Xarchive", equals, compiles, "--archive-options"},
    {"-Xcudafe", equals, compiles},
    {"-Xcicc", equals, compiles},
    {"-Xfatbin", equals, compiles},

    {"-ccbin", equals, compiles, "--compiler-bindir"},
    {"-allow-unsupported-compiler", exact, compiles, "--allow-unsupported-compiler"},
    {"-Wno-deprecated-gpu-targets", exact, compiles, "--Wno-deprecated-gpu-targets"},
    {"-std", equals, compiles, "--std"},
    {"-arch", equals, compiles, "--gpu-architecture"},
    {"-code", equals, compiles, "--gpu-code"},
    {"-gencode", equals, compiles, "--generate-code"},
    {"-static-global-template-stub", equals, compiles, "--static-global-template-stub"},
    {"-Werror", equals, compiles, "--Werror"},
    {"-Ofc", equals, compiles, "--Ofast-compile"},
    {"-ldir", equals, compiles, "--libdevice-directory"},
    {"-lib", exact, compiles, "--lib"},
    {"-link", exact, compiles, "--link"},
    {"-lto", exact, compiles, "--lto"},
    {"-ltoir", exact, compiles, "--ltoir"},
    {"-isystem", equals, preprocesses, "--system-include"},
    {"-include", equals, preprocesses, "--pre-include"},
    {"-D", operand, preprocesses, "--define-macro"},
    {"-U", operand, preprocesses, "--undefine-macro"},
    {"-I", operand, preprocesses, "--include-path"},
    {"-L", operand, links, "--library-path"},
    {"-l", operand, links, "--library"},
    {"-O", operand, compiles, "--optimize"},
});

}  // namespace

std::span<const Option> options_of(Dialect dialect) {
  if (dialect == Dialect::nvcc) return nvcc_options;
  if (dialect == Dialect::hip) return hip_options;
  return gnu_options;
}

bool is_linker_report(std::string_view word) {
  constexpr auto names = std::to_array<std::string_view>({"Map", "dependency-file", "out-implib", "print-archive-stats",
                                                          "print-symbol-order", "why-extract", "reproduce"});
  if (!word.starts_with('-')) return false;
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return std::ranges::count(names, word.substr(0, word.find('='))) > 0;
}

}  // namespace fatwood
