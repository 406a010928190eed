#include "cli/doctor.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "base/shell.h"
#include "base/text.h"
#include "base/this_program.h"
#include "cli/python.h"
#include "driver/direct.h"
#include "sdk/compilers.h"
#include "sdk/cuda/cuda.h"
#include "sdk/mismatches.h"
#include "sdk/release.h"
#include "sdk/rocm/architectures.h"
#include "store/upkeep.h"
#include "toolchain/hints.h"

namespace fatwood::cli {
namespace {

// Each has the function that fatwood._cli.facts calls, which returns what went wrong or else nothing.
constexpr std::string_view cxx_probe = R"(#include <stdexcept>
extern "C" const char* probe(bool) {
  try { throw std::runtime_error("probe"); } catch (const std::exception&) { return nullptr; }
}
)";
constexpr std::string_view cuda_probe = R"(__device__ int answer;
__global__ void kernel() { answer = 42; }
extern "C" const char* probe(bool has_gpu) {
  if (!has_gpu) return nullptr;
  kernel<<<1, 1>>>();
  int value = 0;
  cudaError_t status = cudaGetLastError();
  if (status == cudaSuccess) status = cudaMemcpyFromSymbol(&value, answer, sizeof value);
  return status != cudaSuccess ? cudaGetErrorString(status) : value == 42 ? nullptr : "the kernel gave a wrong result";
}
)";

class Doctor {
 public:
  // Returns the problems, each with its fix.
  Arguments examine() {
    show("fatwood", FATWOOD_VERSION);
    check("python", [&] { check_python(); });
    check("compiler", [&] { check_compiler(); });
    check("CUDA", [&] { check_cuda(); });
    check("ROCm", [&] { check_rocm(); });
    check("GPUs", [&] { check_gpus(); });
    check("store", [&] { check_store(); });
    if (!compilers_libstdcxx_.empty()) check("C++ probe", [&] { build_probe("C++ probe", "probe.cpp", cxx_probe); });
    if (has_nvcc_) check("CUDA probe", [&] { build_probe("CUDA probe", "probe.cu", cuda_probe); });
    if (!facts_.empty()) check("probes", [&] { load_probes(); });
    return problems_;
  }

 private:
  static void show(std::string_view label, std::string_view text) {
    fmt::print("{:<12}{}\n", label, trim(text));
    std::fflush(stdout);
  }

  void add_problem(std::string_view text) {
    if (!text.empty()) problems_.emplace_back(trim(text));
  }

  void check(std::string_view label, const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      if (error.kind() == ErrorKind::interrupted) throw;
      show(label, "failed");
      add_problem(fmt::format("{}: {}", label, error.what()));
    }
  }

  [[nodiscard]] std::string answer_of(Arguments command, const Arguments& question) const {
    append(command, question);
    const ProcessResult result =
        run_briefly({command, {}, caller_.environment}, Cancellation(HeldSignals::any_has_come));
    return result.ok() ? std::string(trim(result.standard_output)) : "";
  }

  [[nodiscard]] std::string describe_compiler(const Arguments& command) const {
    const fs::path path = require_program(command[0], caller_.environment);
    return fmt::format("{}, {}", split(answer_of(command, {"--version"}), '\n')[0], path.native());
  }

  void check_python() {
    facts_ = ask_python("describe");
    caller_ = caller_from(facts_);
    show("python", fmt::format("{}, {}", facts_["python"], find_python().native()));
    show("enabled", facts_["enabled"].empty() ? "no; `fatwood enable` switches it on for this environment" : "yes");
    if (!identify(caller_.torch.python_headers / "Python.h")) {
      add_problem(fmt::format("There is no Python.h in {}. Install Python's headers, as with apt install python3-dev.",
                              caller_.torch.python_headers.native()));
    }
    const TorchInstall& torch = caller_.torch;
    const std::string platform = !torch.hip_version.empty()    ? "ROCm " + torch.hip_version
                                 : !torch.cuda_version.empty() ? "CUDA " + torch.cuda_version
                                                               : "the CPU";
    show("torch",
         has_torch() ? fmt::format("{} for {}, {}", facts_["version"], platform, torch.package.native()) : "none");
  }

  [[nodiscard]] bool has_torch() const { return caller_.torch.release != Release(); }

  void check_compiler() {
    const Arguments cxx = cxx_command(caller_.environment);
    if (!find_program(cxx[0], caller_.environment)) {
      throw Error(ErrorKind::missing_tool,
                  fmt::format("There is no {}. Install a C++ compiler, or name one in CXX.", cxx[0]));
    }
    show("compiler", describe_compiler(cxx));
    compilers_libstdcxx_ = fs::path("/") / answer_of(cxx, {"-print-file-name=libstdc++.so.6"});
  }

  // A toolkit's absence is a problem only for a torch that was built for it, or if a variable names one.
  template <typename Find>
  auto find_toolkit(std::string_view label, bool is_expected, const Find& find) -> std::optional<decltype(find())> {
    try {
      return find();
    } catch (const NoToolkit& error) {
      show(label, "none");
      if (is_expected) add_problem(error.what());
      return std::nullopt;
    }
  }

  void check_cuda() {
    const Environment& environment = caller_.environment;
    const auto cuda = find_toolkit("CUDA", !caller_.torch.cuda_version.empty() || environment.contains("CUDA_HOME"),
                                   [&] { return find_cuda(with_any_cuda(caller_.torch), environment, true); });
    if (!cuda) return;
    const auto release = release_of(cuda->toolkit);
    show("CUDA",
         fmt::format("{}, {}", release ? to_string(*release) : "of an unknown release", cuda->toolkit.home.native()));
    add_problem(cuda_major_mismatch(caller_.torch, cuda->toolkit));
    const std::string version = answer_of(cuda->nvcc, {"--version"});
    const std::size_t start = std::min(version.find("release "), version.size());
    show("nvcc", start == version.size() ? "does not tell its release"
                                         : split(std::string_view(version).substr(start), '\n')[0]);
    show("nvcc's host", describe_compiler(nvcc_host_command(caller_.environment)));
    has_nvcc_ = true;
  }

  void check_rocm() {
    const auto toolkit = find_toolkit("ROCm", !caller_.torch.hip_version.empty(),
                                      [&] { return find_rocm_toolkit(caller_.torch, caller_.environment, true); });
    if (!toolkit) return;
    show("ROCm", fmt::format("{}, with {}", toolkit->home.native(), join_shell_words(toolkit->hipcc)));
    gpus_ = ask_rocm_for_gpus(*toolkit, caller_.environment);
  }

  void check_gpus() {
    if (find_program("nvidia-smi", caller_.environment)) {
      const std::string list =
          answer_of({"nvidia-smi"}, {"--query-gpu=name,compute_cap,driver_version", "--format=csv,noheader"});
      for (const std::string_view line : split(list, '\n')) {
        const std::vector<std::string_view> fields = split(line, ',');
        if (fields.size() != 3) continue;
        gpus_.push_back(fmt::format("{}, capability{}, driver{}", fields[0], fields[1], fields[2]));
        nvidia_architectures_.push_back("sm_" + replace_all(trim(fields[1]), ".", ""));
      }
    }
    if (gpus_.empty()) show("GPUs", "none");
    for (const std::string& gpu : gpus_) show("GPU", gpu);
  }

  void check_store() {
    const BuildOptions options = BuildOptions::from_environment(caller_.environment);
    const Store store(options.store);
    std::uint64_t bytes = 0;
    for (const auto& [group, amount] : measure(store)) bytes += amount.bytes;
    show("store",
         fmt::format("{}, {} of {}", options.store.native(), format_size(bytes), format_size(options.store_limit)));
    if (store.is_writable()) return;
    add_problem(
        fmt::format("The store {} cannot be written. Name another in FATWOOD_CACHE_DIR.", options.store.native()));
  }

  // With a store of its own, so that the compilers really run.
  void build_probe(const std::string& label, const std::string& file, std::string_view text) {
    const bool cuda = file.ends_with(".cu");
    write_file(folder_.path() / file, text);
    // Every toolkit that torch supports builds for sm_80.
    const ModuleDescription module{
        .name = "probe",
        .sources = {file},
        .architectures = nvidia_architectures_.empty() ? Arguments{"sm_80"} : nvidia_architectures_,
        .with_torch = has_torch() && (!cuda || !caller_.torch.cuda_version.empty()),
        .directory = folder_.path()};
    const fs::path library = folder_.path() / (file + ".so");
    const BuildOptions options{.store = folder_.path() / "store", .interrupted = HeldSignals::any_has_come};
    const BuildResult result = build_module(module, library, caller_, options);
    show(label, fmt::format("built, {}, in {:.1f} s", name_of(result.units.at(0).mode), result.seconds));
    probes_.emplace_back(label, library);
  }

  void load_probes() {
    const auto visible = caller_.environment.find("CUDA_VISIBLE_DEVICES");
    const bool are_hidden =
        visible != caller_.environment.end() && (visible->second.empty() || visible->second == "-1");
    const bool has_gpu = !nvidia_architectures_.empty() && !are_hidden;
    Arguments arguments = {has_gpu ? "gpu" : ""};
    for (const auto& [label, library] : probes_) arguments.push_back(library);
    Facts outcome = ask_python("run_probes", arguments);
    for (const auto& [label, library] : probes_) {
      const std::string& error = outcome[library];
      const bool ran = has_gpu || !label.starts_with("CUDA");
      show(label, !error.empty() ? "failed" : ran ? "loaded and ran" : "loaded; there is no GPU to run it on");
      if (!error.empty()) add_problem(with_hint(fmt::format("{}: {}", label, error), hint_for(error)));
    }
    const fs::path loaded = outcome["libstdc++"];
    if (loaded.empty()) return;
    show("libstdc++", fmt::format("GLIBCXX_3.4.{}, {}", newest_glibcxx(loaded), loaded.native()));
    add_problem(libstdcxx_mismatch(compilers_libstdcxx_, loaded));
  }

  HeldSignals held_;
  TemporaryFolder folder_;
  Facts facts_;
  Caller caller_ = caller_from({});
  fs::path compilers_libstdcxx_;  // empty if there is no compiler
  bool has_nvcc_ = false;
  Arguments gpus_;
  Arguments nvidia_architectures_;
  std::vector<std::pair<std::string, std::string>> probes_;  // labels and libraries
  Arguments problems_;
};

void run_doctor() {
  const Arguments problems = Doctor().examine();
  for (const std::string& problem : problems) fmt::print("\nproblem: {}\n", problem);
  if (problems.empty()) return fmt::print("\nNo problem was found.\n");
  std::fflush(stdout);
  throw Error(ErrorKind::missing_tool,
              fmt::format("found {} problem{}", problems.size(), problems.size() == 1 ? "" : "s"));
}

}  // namespace

void add_doctor_command(CLI::App& app) {
  app.add_subcommand("doctor", "Show the tools that were found, and check that they go together")->callback(run_doctor);
}

}  // namespace fatwood::cli
