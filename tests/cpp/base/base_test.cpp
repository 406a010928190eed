#include <gmock/gmock.h>

#include <csignal>
#include <random>
#include <thread>

#include "base/binary.h"
#include "base/digest.h"
#include "base/file_lock.h"
#include "base/files.h"
#include "base/machine.h"
#include "base/process.h"
#include "base/shell.h"
#include "base/text.h"
#include "base/throws.h"

namespace fatwood {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Command shell(const std::string& script, const fs::path& folder = {}) {
  return {{"sh", "-c", script}, folder, current_environment()};
}

TEST(Shell, SplitsAsAShellDoes) {
  EXPECT_THAT(split_shell_words(R"( -O3  '-Da=b c' "x\"y\z" a\ b '' $HOME )"),
              ElementsAre("-O3", "-Da=b c", R"(x"y\z)", "a b", "", "$HOME"));
  EXPECT_TRUE(throws(ErrorKind::bad_value, "never closed", [] { return split_shell_words("-D'a"); }));
}

TEST(Shell, QuotedWordsComeBackFromUsAndFromARealShell) {
  constexpr std::string_view alphabet = "ab '\"\\$`*\n\t#;=\xff";
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must repeat
  Arguments words(200);
  std::string expected;
  for (std::string& word : words) {
    for (auto left = random() % 8; left > 0; --left) word += alphabet[random() % alphabet.size()];
    expected += word + '|';
  }
  EXPECT_EQ(split_shell_words(join_shell_words(words)), words);
  EXPECT_EQ(run_process(shell("printf '%s|' " + join_shell_words(words))).standard_output, expected);
}

TEST(Digest, FieldBoundariesCount) {
  EXPECT_NE(Hasher().add("ab").add("c").finish(), Hasher().add("a").add("bc").finish());
  EXPECT_EQ(Digest::from_hex(digest_of("x").hex()), digest_of("x"));
  EXPECT_EQ(Digest::from_hex(std::string(32, 'z')), std::nullopt);
}

TEST(Binary, ReadsBackAndRefusesEveryTruncation) {
  const Arguments texts = {"", std::string(300, '\0')};
  const std::string bytes = BinaryWriter().number(~0ULL).texts(texts).digest(digest_of("x")).bytes();
  const auto read = [&](std::size_t size) {
    BinaryReader reader(std::string_view(bytes).substr(0, size));
    return reader.number() == ~0ULL && reader.texts() == texts && reader.digest() == digest_of("x") && reader.at_end();
  };
  EXPECT_TRUE(read(bytes.size()));
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_TRUE(throws(ErrorKind::damaged, "cut short", [&] { return read(size); }));
  }
}

TEST(Files, AnAtomicWriteLeavesReadersTheOldFile) {
  const TemporaryFolder folder;
  write_file(folder.path() / "a", "old");
  const MappedFile old(folder.path() / "a");
  write_file_atomically(folder.path() / "a", "new");
  EXPECT_EQ(old.text(), "old");
  EXPECT_EQ(read_file(folder.path() / "a"), "new");
  EXPECT_TRUE(throws(ErrorKind::missing_file, "/absent", [&] { return read_file(folder.path() / "absent"); }));
}

TEST(Files, AFileIsNotSettledWithinATickOfItsChange) {
  constexpr std::int64_t millisecond = 1'000'000;
  EXPECT_FALSE(is_settled({.changed_ns = 1001 * millisecond}, 1010 * millisecond));
  EXPECT_TRUE(is_settled({.changed_ns = 1001 * millisecond}, 1030 * millisecond));
  EXPECT_FALSE(is_settled({.changed_ns = 1000 * millisecond}, 2500 * millisecond)) << "whole seconds are coarse";
}

TEST(FileLock, HasOneHolderWhoIsNamed) {
  const TemporaryFolder folder;
  auto lock = FileLock::try_acquire(folder.path() / "a");
  ASSERT_TRUE(lock);
  EXPECT_FALSE(FileLock::try_acquire(folder.path() / "a"));
  EXPECT_THAT(FileLock::holder(folder.path() / "a"), HasSubstr(host_name()));
  lock.reset();
  EXPECT_TRUE(FileLock::try_acquire(folder.path() / "a"));
  EXPECT_TRUE(FileLock::try_acquire(folder.path() / "no/such/folder")) << "a lock that cannot work blocks nobody";
}

TEST(Process, ReportsOutputAndStatus) {
  const TemporaryFolder folder;
  const ProcessResult result =
      run_process(shell("touch here; head -c 300000 /dev/zero; echo no >&2; exit 3", folder.path()));
  EXPECT_EQ(result.status, 3);
  EXPECT_EQ(result.standard_output.size(), 300000);
  EXPECT_EQ(result.standard_error, "no\n");
  EXPECT_TRUE(identify(folder.path() / "here"));
  EXPECT_EQ(run_process(shell("kill -9 $$")).status, 137);
}

TEST(Process, ReportsTheSameToAHostThatIgnoresItsChildren) {
  const auto before = std::signal(SIGCHLD, SIG_IGN);
  const ProcessResult failed = run_process(shell("echo yes; echo no >&2; exit 3"));
  const ProcessResult killed = run_process(shell("kill -9 $$"));
  std::signal(SIGCHLD, before);
  EXPECT_EQ(std::tuple(failed.status, failed.standard_output, failed.standard_error), std::tuple(3, "yes\n", "no\n"));
  EXPECT_EQ(std::tuple(killed.status, killed.standard_error), std::tuple(137, ""));
}

TEST(Process, SaysWhereItLookedForAMissingProgram) {
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "/one:/two", [] {
    return run_process({{"x"}, {}, {{"PATH", "/one:/two"}}});
  }));
}

TEST(Process, DoesNotWaitForAServerThatKeepsItsPipes) {
  const TemporaryFolder folder;
  write_file(folder.path() / "gate", "");
  const std::string script = "(while [ -e gate ]; do sleep 0.05; done) & echo started";
  EXPECT_EQ(run_process(shell(script, folder.path())).standard_output, "started\n");
}

TEST(Process, CancellationKillsGrandchildren) {
  const TemporaryFolder folder;
  Cancellation cancellation;
  std::string grandchild;
  const std::jthread canceller([&] {
    while (!(grandchild = try_read_file(folder.path() / "pid").value_or("")).ends_with('\n')) std::this_thread::yield();
    cancellation.cancel();
  });
  EXPECT_TRUE(throws(ErrorKind::interrupted, "", [&] {
    return run_process(shell("sleep 600 & echo $! > pid; wait", folder.path()), cancellation);
  }));
  const fs::path command_line = "/proc/" + std::string(trim(grandchild)) + "/cmdline";
  for (int tries = 0; tries < 1000 && !try_read_file(command_line).value_or("").empty(); ++tries) {
    std::this_thread::sleep_for(Cancellation::patience);
  }
  EXPECT_EQ(try_read_file(command_line).value_or(""), "");
}

TEST(Process, PeakMemoryIsTheChildsAndNotOurs) {
  const std::string ballast(std::size_t{128} << 20, 'x');
  const std::uint64_t peak = run_process(shell("sleep 0.2")).peak_memory;
  EXPECT_LT(peak, ballast.size() / 2);
}

TEST(Machine, HeedsTheTightestControlGroup) {
  const TemporaryFolder root;
  const auto write = [&](const std::string& path, std::string_view text) {
    make_folders((root.path() / path).parent_path());
    write_file(root.path() / path, text);
  };
  write("proc/meminfo", "MemTotal:  1000 kB\nMemAvailable:  900 kB\n");
  EXPECT_EQ(Machine(root.path()).total_memory(), 1'024'000);
  write("proc/self/cgroup", "0::/job/task\n");
  write("sys/fs/cgroup/job/memory.max", "500000\n");
  write("sys/fs/cgroup/job/memory.stat", "anon 100000\nfile 390000\n");
  write("sys/fs/cgroup/job/task/memory.max", "max\n");
  write("sys/fs/cgroup/job/task/cpu.max", "50000 100000\n");
  EXPECT_EQ(Machine(root.path()).total_memory(), 500'000);
  EXPECT_EQ(Machine(root.path()).free_memory(), 400'000);
  EXPECT_EQ(Machine(root.path()).cores(), 1);
  write("sys/fs/cgroup/job/task/memory.high", "450000\n");
  write("sys/fs/cgroup/job/task/memory.stat", "anon 100000\nfile 300000\nshmem 200000\n");
  EXPECT_EQ(Machine(root.path()).total_memory(), 450'000);
  EXPECT_EQ(Machine(root.path()).free_memory(), 150'000);
}

TEST(Process, AToolThatGivesNoAnswerIsStoppedAndNamed) {
  const Command hanging{{"sleep", "600"}, {}, current_environment()};
  EXPECT_TRUE(throws(ErrorKind::missing_tool, "`sleep 600` gave no answer in 0.1 s",
                     [&] { return run_briefly(hanging, {}, std::chrono::milliseconds(100)); }));
  EXPECT_TRUE(
      throws(ErrorKind::interrupted, "", [&] { return run_briefly(hanging, Cancellation([] { return true; })); }));
}

}  // namespace
}  // namespace fatwood
