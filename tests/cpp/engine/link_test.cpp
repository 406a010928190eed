#include <fmt/format.h>

#include <random>

#include "base/lacks.h"
#include "engine/link/stubs.h"
#include "engine/project.h"
#include "object/link_stub.h"
#include "toolchain/link/linker.h"

namespace fatwood {
namespace {

using testing::HasSubstr;
using testing::Not;

class LargeLibrary : public Project {
 protected:
  LargeLibrary() {
    request.cxx = {"c++"};
    request.product = Product::shared_library;
    request.link_flags = {"-Wl,--as-needed", "-L" + path("lib").native(), "-lfirst", "-lsecond"};
    add_source("main.cpp", "extern thread_local int depth;\nint wanted();\nint get() { return wanted() + depth; }\n",
               {"-fPIC"});
  }

  void SetUp() override {
    if (faster_linker(request).empty()) lacks("there is no mold, lld or gold");
  }

  ProcessResult run(const Arguments& command) const {
    return run_process({command, folder.path(), request.environment});
  }

  void make_library(const std::string& name, std::string source, const std::string& flag = "-O0") const {
    for (int number = 0; number < 3000; ++number) source += fmt::format("int {}{};\n", name, number);
    write("library.cpp", fmt::format("{}char {}_filler[5 << 20] = {{1}};\n", source, name));
    const std::string file = fmt::format("lib{}.so", name);
    ASSERT_TRUE(run({"c++", "-shared", "-fPIC", "library.cpp", flag, "-Wl,-soname," + file, "-o", "lib/" + file}).ok());
  }

  std::string needs() {
    result = build(request, options);
    return run({"readelf", "-dVW", result.artifact}).standard_output;
  }

  const std::string definitions = "thread_local int depth;\nint wanted() { return 1; }\n";
};

TEST_F(LargeLibrary, IsLinkedThroughAStubAndStillWatched) {
  make_library("first", "");
  make_library("second", definitions);
  EXPECT_THAT(needs(), testing::AllOf(HasSubstr("libsecond.so"), Not(HasSubstr("libfirst.so"))));

  ASSERT_TRUE(run({"c++", "-c", "-fPIC", "main.cpp"}).ok());
  ASSERT_TRUE(write_link_stubs(request, {path("main.o")}, path("stubs")));
  EXPECT_LT(fs::file_size(path("stubs/libsecond.so")), 2000);
  for (const std::string linker : {"mold", "lld", "gold"}) {
    if (!find_program("ld." + linker, request.environment)) continue;
    for (const std::string libraries : {"lib", "stubs"}) {
      ASSERT_TRUE(run({"c++", "-shared", "-fuse-ld=" + linker, "main.o", "-Wl,--as-needed", "-L" + libraries, "-lfirst",
                       "-lsecond", "-o", "product"})
                      .ok());
      write(libraries + ".txt",
            run({"readelf", "-d", "product"}).standard_output + run({"nm", "-D", "product"}).standard_output);
    }
    EXPECT_EQ(read_file(path("lib.txt")), read_file(path("stubs.txt"))) << linker;
  }

  make_library("first", definitions);
  EXPECT_THAT(needs(), HasSubstr("libfirst.so"));
}

TEST_F(LargeLibrary, KeepsItsVersions) {
  write("versions", "RELEASE_2 { global: *; };");
  make_library("first", definitions, "-Wl,--version-script=versions");
  make_library("second", "");
  EXPECT_THAT(needs(), HasSubstr("RELEASE_2"));
}

TEST_F(LargeLibrary, GivesAStubOrAnErrorHoweverItIsDamaged) {
  make_library("first", definitions);
  const std::string library = read_file(path("lib/libfirst.so"));
  std::mt19937 random(1);
  int stubs = 0;
  for (int trial = 0; trial < 300; ++trial) {
    const auto read = [&](std::uint64_t offset, std::size_t size) {
      std::string part = library.substr(std::min<std::uint64_t>(offset, library.size()), size);
      if (!part.empty() && random() % 3 == 0) part[random() % part.size()] = static_cast<char>(random());
      return part;
    };
    try {
      stubs += object::link_stub_of(read, {"depth"}).empty() ? 0 : 1;
    } catch (const Error& error) {
      EXPECT_EQ(error.kind(), ErrorKind::damaged);
    }
  }
  EXPECT_GT(stubs, 100);
}

}  // namespace
}  // namespace fatwood
