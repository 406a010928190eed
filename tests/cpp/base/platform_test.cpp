// What each system's folder in src/base has to provide.
#include <gtest/gtest.h>

#include <future>
#include <random>
#include <thread>

#include "base/crypto.h"
#include "base/disk.h"
#include "base/machine.h"
#include "base/pretend.h"
#include "base/replace_folder.h"
#include "base/shell.h"
#include "base/system.h"
#include "base/throws.h"

namespace fatwood {
namespace {

class Platform : public testing::Test {
 protected:
  Platform() { make_folders(folder); }

  TemporaryFolder outer;
  fs::path folder = outer.path() / "Zoë's 火 folder";
};

TEST_F(Platform, AProcessGetsItsWordsFolderAndEnvironmentUnchanged) {
  Command command{{install_pretend_tool(folder / "a tool"), "echo", "", "a b", R"(c:\d e\)", R"(\"q")", "%PATH% & 火"},
                  folder,
                  current_environment()};
  command.environment["WORD"] = "é=1";
  const ProcessResult result = run_process(command);
  EXPECT_EQ(read_file(folder / "echoed"), R"(echo||a b|c:\d e\|\"q"|%PATH% & 火|é=1)");
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.standard_output, "out");
  EXPECT_EQ(result.standard_error.size(), 200'000);
}

TEST_F(Platform, ProgramsAreFoundOnPathWithoutTheirSuffix) {
  const fs::path tool = install_pretend_tool(folder / "tool");
  const Environment environment = {{"PATH", outer.path().native() + path_list_separator + folder.native()}};
  EXPECT_EQ(find_program("tool", environment), tool);
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "cannot find 'other'", [&] {
    return run_process({{"other"}, {}, environment});
  }));
}

TEST_F(Platform, ALockIsFreeOnceItsHolderHasBeenKilled) {
  const fs::path file = folder / "lock";
  // On POSIX a tool's children stay in its group; one of ours would start another group.
  const Command command{
      {install_pretend_tool(folder / "tool"), on_windows ? "parent" : "hold", file}, {}, current_environment()};
  Cancellation cancellation;
  auto running = std::async(std::launch::async, [&] { return run_process(command, cancellation); });
  const auto soon = [](const auto& holds) {
    for (int tries = 0; tries < 3000; ++tries, std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
      if (holds()) return true;
    }
    return false;
  };
  EXPECT_TRUE(soon([&] { return FileLock::holder(file).starts_with("process "); }));
  EXPECT_FALSE(FileLock::try_acquire(file));
  cancellation.cancel();
  EXPECT_TRUE(throws(ErrorKind::interrupted, "", [&] { return running.get(); }));
  EXPECT_TRUE(soon([&] { return FileLock::try_acquire(file).value_or(FileLock()).excludes_others(); }));
  EXPECT_FALSE(identify(file));
}

TEST_F(Platform, AFileIsReplacedWhileItIsMapped) {
  write_file(folder / "file", "old\r\n\x1a");
  const MappedFile old(folder / "file");
  const auto before = identify(folder / "file");
  write_file_atomically(folder / "file", "new");
  EXPECT_EQ(old.text(), "old\r\n\x1a");
  EXPECT_EQ(read_file(folder / "file"), "new");
  EXPECT_NE(identify(folder / "file"), before);
  EXPECT_NEAR(static_cast<double>(identify(folder / "file")->changed_ns), static_cast<double>(now_ns()), 60e9);
}

TEST_F(Platform, FoldersAreMadeListedAndReplaced) {
  const fs::path deep = folder / std::string(150, 'a') / std::string(150, 'b');
  make_folders(deep);
  append_to_file(deep / "log", "1");
  append_to_file(deep / "log", "2");
  EXPECT_EQ(read_file(deep / "log"), "12");
  EXPECT_TRUE(can_write(folder));
  EXPECT_TRUE(throws(ErrorKind::missing_file, "absent", [&] { return read_file(folder / "absent"); }));

  for (const char* name : {"é", "ü"}) {
    const ScratchArea drafts(folder);
    make_folders(drafts.path() / "draft" / name);
    replace_folder(drafts.path() / "draft", folder / "place");
    Arguments names;
    for (const auto& entry : fs::directory_iterator(folder / "place")) names.push_back(entry.path().filename());
    EXPECT_EQ(names, Arguments{name});
  }
}

TEST_F(Platform, TheSystemAnswers) {
  EXPECT_EQ(to_base64(sha256("abc")), "ungWv48Bz+pBQUDeXa4iI7ADYaOWF3qctBD/YfIAFa0=");
  EXPECT_NE(unique_name(), unique_name());
  EXPECT_GE(Machine().cores(), 1);
  EXPECT_GT(Machine().free_memory(), 0);
}

TEST(WindowsWords, TheRulesOfTheRunTimeLibraryHold) {
  EXPECT_EQ(split_windows_words(R"(a\\b d"e f"g h\\\"i j\\\\"k l" "m""n" "")"),
            (Arguments{R"(a\\b)", "de fg", R"(h\"i)", R"(j\\k l)", R"(m"n)", ""}));
}

TEST(WindowsWords, AnyWordsComeBackAsTheyWere) {
  constexpr std::string_view alphabet = "a \t\\\\\"\"'%^";
  std::mt19937 random(8);  // NOLINT(cert-msc51-cpp)
  for (int round = 0; round < 5000; ++round) {
    Arguments words(random() % 4);
    for (std::string& word : words) {
      for (auto length = random() % 7; length > 0; --length) word += alphabet[random() % alphabet.size()];
    }
    ASSERT_EQ(split_windows_words(join_windows_words(words)), words);
  }
}

}  // namespace
}  // namespace fatwood
