#include "sdk/visual_studio/visual_studio.h"

#include "base/pretend.h"
#include "base/shell.h"
#include "driver/extension/extension.h"
#include "frontend/skeleton.h"
#include "sdk/visual_studio/msvc_flags.h"

namespace fatwood {
namespace {

// A Windows torch and a Visual Studio whose tools are those of pretend_tool.cpp.
class VisualStudio : public Skeleton {
 protected:
  VisualStudio() {
    caller.torch.windows = true;
    caller.torch.python_libraries = at("python/libs");
    caller.environment["PROGRAMFILES(X86)"] = at("Program Files");
    install_pretend_tool(at(installer + "vswhere"));
    write(installer + "answer", at("VS 2022"));
    install_toolset("14.40.1");
    for (const std::string release : {"10.0.9600.0", "10.0.22621.0"}) {
      write(kits + release + "/um/Windows.h");
      write(kits + release + "/ucrt/stdio.h");
    }
    write(kits + "10.0.26100.0/km/wdm.h");
  }

  void install_toolset(const std::string& release) const {
    write("VS 2022/VC/Auxiliary/Build/Microsoft.VCToolsVersion.default.txt", release + "\r\n");
    const fs::path tools = at("VS 2022/VC/Tools/MSVC/" + release + "/bin/Hostx64/x64");
    for (const char* tool : {"cl", "link"}) install_pretend_tool(tools / tool);
  }

  [[nodiscard]] Environment discover() const {
    return with_visual_studio(caller.environment, Prober(Store(options.store), Cancellation()));
  }

  // The product's content, and the steps that made it.
  std::string load() {
    std::string steps;
    options.log = [&](std::string_view lines) { steps += lines; };
    const Extension extension = build_extension(call, caller, options, {}, "ext");
    EXPECT_EQ(extension.visible, fs::path(at("out/ext.pyd")));
    return read_file(extension.visible) + (steps.empty() ? "" : " built");
  }

  const std::string installer = "Program Files/Microsoft Visual Studio/Installer/";
  const std::string kits = "Program Files/Windows Kits/10/Include/";
  BuildOptions options{.store = at("store")};
};

TEST_F(VisualStudio, IsFoundOnceAndFollowedThroughAnUpdate) {
  EXPECT_THAT(discover()["PATH"], testing::StartsWith(at("VS 2022/VC/Tools/MSVC/14.40.1/bin/Hostx64/x64")));
  EXPECT_THAT(discover()["INCLUDE"], testing::HasSubstr(at(kits + "10.0.22621.0/ucrt;")));
  EXPECT_THAT(discover()["LIB"], testing::EndsWith("10/Lib/10.0.22621.0/um/x64"));
  EXPECT_EQ(read_file(at(installer + "calls")), "x");
  install_toolset("14.44.2");
  EXPECT_THAT(discover()["PATH"], testing::HasSubstr("14.44.2"));
}

TEST_F(VisualStudio, ADeveloperPromptIsLeftAsItIsUnlessItIsForX86) {
  caller.environment = discover();
  caller.environment["VSCMD_ARG_TGT_ARCH"] = "x64";
  EXPECT_EQ(discover(), caller.environment);
  caller.environment["VSCMD_ARG_TGT_ARCH"] = "x86";
  EXPECT_NE(discover(), caller.environment);
}

TEST_F(VisualStudio, WhatIsMissingIsNamedWithWhatToInstall) {
  const auto expect = [&](const char* problem) {
    EXPECT_THAT([&] { return discover(); }, throws_mentioning(problem, "Desktop development with C++"));
  };
  write(installer + "answer", "");
  expect("knows of no Visual Studio");
  write(installer + "answer", at("VS 2022"));
  fs::remove_all(fs::path(at(kits)));
  expect("no Windows SDK");
  fs::remove_all(fs::path(at(installer)));
  expect("Visual Studio was not found");
}

TEST_F(VisualStudio, ABuildFollowsItsHeadersLibrariesAndCompiler) {
  call.sources = {write("a.cpp", "use sub/a.h"), write("b.cpp", "B")};
  call.include_paths = {at("First"), at("Sécond")};
  call.cflags = {"-DLONG=" + std::string(40'000, 'x')};
  write("Sécond/sub/a.h", "1");
  EXPECT_EQ(load(), "1B built");
  EXPECT_EQ(load(), "1B");
  write("Sécond/sub/a.h", "2");
  EXPECT_EQ(load(), "2B built");
  write("First/sub/a.h", "3");
  EXPECT_EQ(load(), "3B built");
  write("site/torch/lib/c10.lib");
  EXPECT_EQ(load(), "3B built");
  install_toolset("14.44.2");
  EXPECT_EQ(load(), "3B built");
  EXPECT_EQ(load(), "3B");
  write("b.cpp", "mistake");
  EXPECT_THAT([&] { return load(); }, testing::ThrowsMessage<Error>(testing::StartsWith(at("b.cpp(1): Fehler"))));
}

TEST_F(VisualStudio, FlagsKeepTheirBackslashesAndSpaces) {
  const Arguments flags = {R"(/IC:\My Files\inc)", R"( -DA=\"b\" )", R"("/LIBPATH:C:\a b")"};
  EXPECT_EQ(windows_flag_words(flags), (Arguments{R"(/IC:\My Files\inc)", R"(-DA="b")", R"(/LIBPATH:C:\a b)"}));
}

TEST_F(VisualStudio, FlagsForGccAreRespelled) {
  Request request{
      .sources = {{"a.cpp", Language::cxx,
                   split_shell_words("-O3 -fPIC -std=c++17 -isystem inc -mavx512f -mfma -fopenmp -Wall /GL- -DA")},
                  {"a.cu", Language::cuda, split_shell_words("-O3 -Xcompiler=-fPIC,-O3 -isystem inc")}},
      .link_flags = split_shell_words("-lcublas -L lib -lm -Wl,--as-needed own.lib -LIBPATH:x")};
  respell_for_msvc(request);
  EXPECT_THAT(join_shell_words(request.sources[0].flags),
              testing::StartsWith("/O2 /std:c++17 -Iinc /arch:AVX512 /openmp /GL- -DA /MD "));
  EXPECT_THAT(join_shell_words(request.sources[1].flags), testing::EndsWith("-Xcompiler /MD -O3 -Xcompiler /O2 -Iinc"));
  EXPECT_EQ(join_shell_words(request.link_flags), "cublas.lib /LIBPATH:lib own.lib -LIBPATH:x");
}

}  // namespace
}  // namespace fatwood
