// Device code is compiled as the product's is. The host's is compiled without optimisation: slicing can only change
// what the front end makes of the text, and that then shows undisturbed.

#include "engine/verify/witness.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/cpp_text.h"
#include "base/text.h"
#include "engine/unit/compile_plain.h"
#include "engine/unit/opening.h"
#include "flags/parser.h"
#include "object/code_graph.h"

namespace fatwood {
namespace {

// The flags for comparing change these, and headers choose their text by them.
Arguments same_macros(const Arguments& flags) {
  std::string level = "0";
  bool inlines = true;
  for (const std::string& flag : flags) {
    if (flag.starts_with("-O")) level = flag.substr(2);
    if (flag == "-finline" || flag == "-fno-inline") inlines = flag == "-finline";
  }
  Arguments same = {"-U__OPTIMIZE__"};
  if (level == "0") return same;
  same.emplace_back("-D__OPTIMIZE__=1");
  if (inlines) same.emplace_back("-U__NO_INLINE__");
  if (level == "s" || level == "z") same.emplace_back("-D__OPTIMIZE_SIZE__=1");
  if (level == "fast") same.emplace_back("-ffast-math");
  return same;
}

Arguments comparable_flags(const Unit& unit, Role role, const Handicap& handicap) {
  if (role != Role::compile_host && role != Role::compile_amd_device) return {};
  Arguments flags = object::flags_for_comparable_objects(unit.plan.host_is_clang, handicap.folds_constants);
  // These steps do not go through Clang's driver.
  if (unit.source.language == Language::hip) {
    flags = {"-ffunction-sections", "-fdata-sections", "-Wno-error"};
    if (role == Role::compile_amd_device) return flags;
    append(flags, {"-msave-temp-labels", "-fno-inline", handicap.folds_constants ? "-O1" : "-O0"});
  }
  if (handicap.ignores_exceptions) flags.emplace_back("-fignore-exceptions");
  const View& view = unit.plan.views.at(0);
  append(flags, same_macros(with_leading_flags(view.compiler, view.flags)));
  return flags;
}

// Libraries define empty objects for the device, such as cuda::std::begin, and the stub registers each with the runtime
// even if nothing uses it. One that a kernel does use still shows in the PTX.
std::string without_empty_objects(std::string_view stub) {
  std::string rest;
  for (std::size_t start = 0; (start = stub.find("__cudaRegisterVariable(")) != std::string_view::npos;) {
    const std::string_view call = stub.substr(start, stub.find(';', start) - start);
    rest += stub.substr(0, start);
    if (!contains(call, "_INTERNAL_") || !call.ends_with(", 0, 1UL, 0, 0)")) rest += call;
    stub.remove_prefix(start + call.size());
  }
  return rest.append(stub);
}

class Bench {
 public:
  Bench(Session& session, const Unit& unit, const Handicap& handicap, std::string_view label,
        const Cancellation& cancellation)
      : session_(session),
        unit_(unit),
        handicap_(handicap),
        label_(fmt::format("{}{}", label, handicap.ignores_exceptions ? "without clean-up " : "")),
        cancellation_(cancellation) {
    for (const auto& [name, text] : unit.plan.given_files) give(name, text);
    // Relocatable device code is in the host's object, and is compared apart.
    for (const Step& step : unit.plan.steps) {
      if (step.role != Role::bundle_device || step.outputs.size() < 2) continue;
      give(step.outputs[1],
           "#include \"fatbinary_section.h\"\nextern const __fatBinC_Wrapper_t __FATIDNAME(__NV_MODULE_ID);\n");
    }
  }

  void give(const std::string& name, std::string text) { workspace_.give(name, std::move(text)); }

  [[nodiscard]] std::string_view content(const std::string& name) const { return workspace_.content(name); }

  void run(Step step, const Arguments& more = {}) {
    append(step.arguments, more);
    std::ranges::replace(step.arguments, "-emit-llvm-bc", "-emit-obj");
    append(step.arguments, comparable_flags(unit_, step.role, handicap_));
    const ProcessResult process = session_.run(label_ + step.name, command_for(step, session_, unit_, workspace_),
                                               workspace_.folder(), cost, unit_.report.steps, cancellation_);
    const std::string output = output_of(process, step.name);
    if (!process.ok()) throw DoesNotCompile(fmt::format("the step '{}' failed.\n{}", step.name, output));
    witness.output += output;
    for (const std::string& name : step.outputs) workspace_.add_written(name, step.role == Role::compile_device);
    if (makes_code(step)) witness.code[step.name] = workspace_.content(step.outputs[0]);
    if (step.role == Role::compile_device) {
      give(step.outputs.at(1), without_empty_objects(workspace_.content(step.outputs.at(1))));
    }
  }

  // Returns the object.
  std::string run_users_command(const Arguments& more) {
    Source source = unit_.source;
    append(source.flags, more);
    UnitReport report{.source = source.path};
    Compiled compiled;
    try {
      compiled = compile_plain(session_, {source, report, unit_.plan}, cancellation_);
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::build_failed) throw;
      throw DoesNotCompile(error.what());
    }
    for (StepReport& step : report.steps) {
      step.name.insert(0, label_);
      session_.journal.add_step(unit_.report.steps, step);
    }
    witness.output = compiled.result.printed;
    return read_file(session_.store.blob_path(compiled.result.outputs.at(0)));
  }

  // nvcc keeps its PTX, and the text that it gave the host's compiler, which is compiled again for the comparison.
  void run_nvcc() {
    const TemporaryFolder kept = session_.scratch();
    static_cast<void>(run_users_command({"--keep", "--keep-dir", kept.path()}));
    const std::string output = witness.output;
    const std::string stem = unit_.source.path.stem();
    const auto file = [&](const std::string& suffix) { return read_file(kept.path() / (stem + suffix)); };
    witness.module_id = file(".module_id");
    // With several architectures, the host's files are named after one of them.
    std::string infix;
    for (const Step& step : unit_.plan.steps) {
      if (step.role == Role::assemble_device && !step.outputs.empty()) {
        witness.code[step.outputs[0]] = file(step.outputs[0].substr(step.outputs[0].find('.')));
      }
      if (step.role != Role::compile_device) continue;
      const std::string ptx = step.outputs[0].substr(step.outputs[0].find('.'));
      witness.code[step.name] = file(ptx);
      const std::string architecture = ptx.substr(0, ptx.rfind('.'));
      if (identify(kept.path() / (stem + architecture + ".cudafe1.cpp"))) infix = architecture;
    }
    const Step& host = *std::ranges::find(unit_.plan.steps, Role::compile_host, &Step::role);
    const auto including = [&](const std::string& text, const std::string& suffix, const std::string& name) {
      return replace_all(text, fmt::format("#include \"{}{}\"", stem, suffix), fmt::format("#include \"{}\"", name));
    };
    const std::string stub = infix + ".cudafe1.stub.c";
    give(host.inputs.at(0), including(without_empty_objects(file(stub)), ".fatbin.c", host.inputs.at(1)));
    give(host.inputs.back(), including(file(infix + ".cudafe1.cpp"), stub, host.inputs.at(0)));
    run(host);
    witness.output = output;
  }

  // Clang's driver hides the objects of the devices, so its own commands for the source are run one by one.
  void run_hip() {
    const std::string* generated = generated_text(session_.request, unit_.source);
    const std::string source =
        fmt::format("#line 1 {}\n{}", quote_file_name(unit_.source.path.native()),
                    without_byte_order_mark(generated != nullptr ? *generated : read_file(unit_.source.path)));
    for (const Step& step : unit_.plan.steps) {
      if (!makes_code(step)) continue;
      Arguments forced;
      for (const Flag& flag :
           parse_flags(std::ranges::find(unit_.plan.views, step.inputs.back(), &View::file)->flags)) {
        if (flag.is({"-include", "-imacros"})) append(forced, flag.words);
      }
      give(step.restored_input, source);
      run(step, forced);
    }
  }

  Witness witness;

 private:
  static constexpr Cost cost{.urgency = 60, .memory = std::uint64_t{2} << 30};

  Session& session_;
  const Unit& unit_;
  Handicap handicap_;
  std::string label_;
  const Cancellation& cancellation_;
  Workspace workspace_{session_.scratch()};
};

}  // namespace

bool makes_code(const Step& step) {
  return step.role == Role::compile_host || step.role == Role::compile_device || step.role == Role::compile_amd_device;
}

Witness compile_source(Session& session, const Unit& unit, const Handicap& handicap, const Cancellation& cancellation) {
  Bench bench(session, unit, handicap, "verify ", cancellation);
  if (unit.source.language == Language::cuda) {
    bench.run_nvcc();
  } else if (unit.source.language == Language::hip) {
    bench.run_hip();
  } else {
    std::string object = bench.run_users_command(comparable_flags(unit, Role::compile_host, handicap));
    bench.witness.code[unit.plan.steps.at(0).name] = std::move(object);
  }
  return std::move(bench.witness);
}

Witness compile_slice(Session& session, const Unit& unit, const Workspace& product, const Handicap& handicap,
                      const std::string& module_id, const Cancellation& cancellation) {
  Bench bench(session, unit, handicap, "verify sliced ", cancellation);
  for (const View& view : unit.plan.views) {
    const std::string& name = view.restored_file.empty() ? view.file : view.restored_file;
    bench.give(name, std::string(product.content(name)));
  }
  for (const auto& [name, text] : unit.plan.given_files) {
    if (name.ends_with(".module_id") && !module_id.empty()) bench.give(name, module_id);
  }
  for (const Step& step : unit.plan.steps) {
    if (makes_code(step) || step.role == Role::separate_host) bench.run(step);
    if (step.role == Role::separate_host && product.has(separated_opening)) {
      bench.give(step.outputs[0], with_opening(product.content(separated_opening), bench.content(step.outputs[0])));
    }
  }
  return std::move(bench.witness);
}

}  // namespace fatwood
