#include "cli/stage.h"

#include <array>
#include <memory>

#include "base/this_program.h"
#include "cli/python.h"

namespace fatwood::cli {
namespace {

struct StageOption {
  const char* names;
  const char* argument;  // of fatwood.stage_kernel
  const char* purpose;
};

constexpr std::array<StageOption, 7> stage_options = {{
    {"--backend", "backend", "cpu, cuda or rocm; by default torch's own"},
    {"--arch", "architectures", "Such as 9.0, sm_90a, gfx942 or native; by default all that the repo declares"},
    {"-l,--library", "libraries", "A library to link, such as cublas"},
    {"-I,--include", "extra_include_paths", "A further folder of headers"},
    {"--cflags", "extra_cflags", "Further flags for C++ files"},
    {"--cuda-cflags", "extra_cuda_cflags", "Further flags for CUDA and HIP files"},
    {"--ldflags", "extra_ldflags", "Further flags for the link"},
}};

}  // namespace

void add_stage_command(CLI::App& app) {
  CLI::App* stage = app.add_subcommand("stage", "Build a Hugging Face kernel repo into its build/<variant>");
  // Only Python can ask torch, so the values go on to it, each after its argument's name.
  const auto words = std::make_shared<Arguments>();
  const auto keep = [words](const char* argument) {
    return [=](const std::string& value) { words->insert(words->end(), {argument, value}); };
  };
  stage->add_option("REPO")->description("The folder that has build.toml")->required()->each(keep("path"));
  for (const StageOption& option : stage_options) {
    stage->add_option(option.names)->description(option.purpose)->take_all()->each(keep(option.argument));
  }
  stage->add_flag_callback(
      "-v,--verbose", [keep] { keep("verbose")("1"); }, "Print the commands");
  stage->callback([words] { replace_this_program(python_command("fatwood._cli.stage", *words)); });
}

}  // namespace fatwood::cli
