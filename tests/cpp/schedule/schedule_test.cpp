#include <gmock/gmock.h>

#include <atomic>
#include <set>
#include <thread>

#include "base/throws.h"
#include "schedule/executor.h"
#include "schedule/task_pool.h"

namespace fatwood {
namespace {

using testing::ElementsAre;

void wait_until(const std::function<bool()>& condition) {
  while (!condition()) std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

TEST(Tasks, RunSideBySideAndAfterWhatTheyNeed) {
  std::atomic<int> arrived = 0;
  std::atomic<int> left = 0;
  const auto meet = [&](const Cancellation&) {
    ++arrived;
    wait_until([&] { return arrived == 2; });
    ++left;
  };
  int seen = 0;
  const std::vector<Task> tasks = {{meet}, {meet}, {[&](const Cancellation&) { seen = left; }, {0, 1}}};
  TaskPool(2).run(tasks, Cancellation());
  EXPECT_EQ(seen, 2);
}

TEST(Tasks, TheFirstFailureCancelsNestedTasksAndIsThrown) {
  std::atomic<bool> started = false;
  bool follower_ran = false;
  const std::vector<Task> inner = {{[&](const Cancellation& cancellation) {
    started = true;
    wait_until([&] { return cancellation.cancelled(); });
    cancellation.throw_if_cancelled();
  }}};
  const std::vector<Task> tasks = {{[&](const Cancellation& cancellation) { TaskPool(1).run(inner, cancellation); }},
                                   {[&](const Cancellation&) {
                                     wait_until([&] { return started.load(); });
                                     throw Error(ErrorKind::build_failed, "first");
                                   }},
                                   {[&](const Cancellation&) { follower_ran = true; }, {1}}};
  EXPECT_TRUE(throws(ErrorKind::build_failed, "first", [&] { TaskPool(2).run(tasks, Cancellation()); }));
  EXPECT_FALSE(follower_ran);
}

TEST(Tasks, TheLongestCriticalPathGoesFirst) {
  std::string order;
  const auto task = [&](char name, double seconds, std::vector<std::size_t> needs = {}) {
    return Task{[&order, name](const Cancellation&) { order += name; }, std::move(needs), seconds};
  };
  const std::vector<Task> tasks = {task('a', 3), task('b', 1), task('c', 4, {1}), task('d', 2), task('e', 0, {0, 2})};
  EXPECT_THAT(critical_paths(tasks), ElementsAre(3, 5, 4, 2, 0));
  TaskPool(1).run(tasks, Cancellation());
  EXPECT_EQ(order, "bcade");
}

TEST(Tasks, ThoseOfACancelledCallerDoNotWaitForABusyThread) {
  TaskPool pool(1);
  std::atomic<int> stage = 0;
  const Task long_one{[&](const Cancellation&) {
    stage = 1;
    wait_until([&] { return stage == 2; });
  }};
  const std::jthread other([&] { pool.run({&long_one, 1}, Cancellation()); });
  wait_until([&] { return stage == 1; });
  Cancellation cancellation;
  cancellation.cancel();
  const Task never{[](const Cancellation&) { ADD_FAILURE(); }};
  EXPECT_TRUE(throws(ErrorKind::interrupted, "", [&] { pool.run({&never, 1}, cancellation); }));
  stage = 2;
}

class Scheduling : public testing::Test {
 protected:
  // A machine with this many megabytes, all free.
  [[nodiscard]] System machine_with(int megabytes) const {
    make_folders(folder.path() / "proc");
    const std::string size = std::to_string(megabytes * 1024) + " kB\n";
    write_file(folder.path() / "proc/meminfo", "MemTotal: " + size + "MemAvailable: " + size);
    return {Machine(folder.path())};
  }

  TemporaryFolder folder;
  Store store{folder.path() / "store"};
  Cancellation cancellation;
};

TEST_F(Scheduling, TheMostUrgentJobGoesFirst) {
  Executor executor(store, 1);
  std::vector<int> order;
  {
    std::vector<std::jthread> threads;
    const Executor::Slot only = executor.admit({}, cancellation);
    for (const int urgency : {2, 9, 5}) {
      threads.emplace_back([&, urgency] {
        const Executor::Slot slot = executor.admit({.urgency = static_cast<double>(urgency)}, cancellation);
        order.push_back(urgency);
      });
    }
    wait_until([&] { return executor.waiting() == 3; });
  }
  EXPECT_THAT(order, ElementsAre(9, 5, 2));
}

TEST_F(Scheduling, SiblingsShareAFewTurnsWithTheHeap) {
  Executor executor(store, 4);
  const auto first = executor.take_heap_turn(cancellation);
  auto second = executor.make_sibling()->take_heap_turn(cancellation);
  cancellation.cancel();
  EXPECT_THROW(static_cast<void>(executor.take_heap_turn(cancellation)), Error);
  second.reset();
  EXPECT_NO_THROW(static_cast<void>(executor.take_heap_turn(cancellation)));
}

TEST_F(Scheduling, ALargeJobWaitsForThatOfAnotherBuild) {
  Executor ours(store, 256, machine_with(1000));
  Executor theirs(store, 256, machine_with(1000));
  const Cost large{.memory = std::uint64_t{500} << 20};
  std::atomic<bool> admitted = false;
  std::jthread waiter;
  {
    const Executor::Slot slot = theirs.admit(large, cancellation);
    static_cast<void>(ours.admit({.memory = std::uint64_t{100} << 20}, cancellation));
    waiter = std::jthread([&] {
      const Executor::Slot second = ours.admit(large, cancellation);
      admitted = true;
    });
    wait_until([&] { return ours.waiting() == 1 || admitted; });
    EXPECT_FALSE(admitted);
  }
  waiter.join();
  EXPECT_TRUE(admitted);
}

TEST_F(Scheduling, AJobThatNeedsAllTokensKeepsThoseThatAreFreeFromLaterJobs) {
  Executor ours(store, 256, machine_with(1000));
  Executor theirs(store, 256, machine_with(1000));
  std::atomic<int> admitted = 0;
  {
    std::vector<std::jthread> threads;
    const Executor::Slot slot = theirs.admit({}, cancellation);
    for (Executor* executor : {&ours, &theirs}) {
      threads.emplace_back([&, executor] {
        static_cast<void>(executor->admit({.memory = executor == &ours ? std::uint64_t{1} << 40 : 0}, cancellation));
        ++admitted;
      });
      wait_until([&] { return executor->waiting() == 1 || admitted > 0; });
    }
    EXPECT_EQ(admitted, 0);
  }
  EXPECT_EQ(admitted, 2);
}

TEST_F(Scheduling, AJobLargerThanTheMachineStillRuns) {
  Executor executor(store, 2, machine_with(100));
  EXPECT_TRUE(
      executor.run({{"true"}, {}, current_environment()}, {.memory = std::uint64_t{1} << 40}, cancellation).ok());
}

TEST_F(Scheduling, JobsKilledBesideOthersAreTriedAgainWithFewer) {
  Executor executor(store, 4);
  const Command alone_only{
      {"sh", "-c", "mkdir busy || { touch died; kill -9 $$; }; until [ -e died ]; do sleep 0.01; done; rmdir busy"},
      folder.path(),
      current_environment()};
  const std::vector<Task> tasks(
      4, {[&](const Cancellation& own) { EXPECT_TRUE(executor.run(alone_only, {}, own).ok()); }});
  executor.steps().run(tasks, cancellation);
}

TEST_F(Scheduling, AJobThatIsKilledAloneIsGivenUp) {
  Executor executor(store, 4);
  const Command doomed{{"sh", "-c", "echo >> tries; kill -9 $$"}, folder.path(), current_environment()};
  EXPECT_TRUE(ran_out_of_memory(executor.run(doomed, {}, cancellation)));
  EXPECT_EQ(read_file(folder.path() / "tries"), "\n\n");
}

// No process starts, and time passes only when a test says so.
class Pretended : public Scheduling {
 protected:
  Executor executor_with(unsigned jobs, std::function<ProcessResult(const Command&)> tool) {
    System system = machine_with(100'000);
    system.run = [run = std::move(tool)](const Command& command, const Cancellation&) { return run(command); };
    system.now = [this] { return System::Clock::time_point(std::chrono::seconds(seconds.load())); };
    return {store, jobs, std::move(system)};
  }

  std::atomic<int> seconds = 0;
};

TEST_F(Pretended, AGraphThatGrowsAsItRunsTakesNoMoreThreadsOrCores) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  std::set<std::string> ended;
  std::atomic<int> running = 0;
  Executor executor = executor_with(2, [&](const Command& command) {
    EXPECT_LE(++running, 2);
    const std::scoped_lock lock(mutex);
    threads.insert(std::this_thread::get_id());
    EXPECT_TRUE(command.arguments.size() == 1 || ended.contains(command.arguments[1]));
    ended.insert(command.arguments[0]);
    --running;
    return ProcessResult();
  });
  const auto step = [&](const Arguments& words, std::vector<std::size_t> needs) {
    return Task{[&executor, words](const Cancellation& own) { EXPECT_TRUE(executor.run({words}, {}, own).ok()); },
                std::move(needs)};
  };
  std::vector<Task> files;
  files.reserve(20);
  for (int file = 0; file < 20; ++file) {
    files.push_back({[&, file](const Cancellation& own) {
      std::vector<Task> steps;
      for (int kernel = 0; kernel < 25; ++kernel) {
        const std::string name = std::to_string(file) + '/' + std::to_string(kernel);
        steps.push_back(step({name}, {}));
        steps.push_back(step({"after " + name, name}, {steps.size() - 1}));
      }
      executor.steps().run(steps, own);
    }});
  }
  executor.files().run(files, cancellation);
  EXPECT_EQ(ended.size(), 1000);
  EXPECT_LE(threads.size(), 8);
}

TEST_F(Pretended, OnlyTimeInWhichABuildHasAJobCountsAsBusy) {
  Executor executor = executor_with(1, [&](const Command&) {
    seconds += 7;
    return ProcessResult();
  });
  const auto sibling = executor.make_sibling();
  for (Executor* one : {&executor, sibling.get(), &executor}) EXPECT_TRUE(one->run({}, {}, cancellation).ok());
  seconds += 100;
  EXPECT_EQ(executor.seconds_busy(), 14);
  EXPECT_EQ(sibling->seconds_busy(), 7);
}

TEST_F(Pretended, ATurnThatComesFreeAfterClosingGoesToNoSibling) {
  Executor executor = executor_with(1, [](const Command&) { return ProcessResult(); });
  const auto sibling = executor.make_sibling();
  std::jthread waiter;
  const Executor::Slot slot = executor.admit({}, cancellation);
  waiter = std::jthread([&] { EXPECT_THROW((void)sibling->run({}, {}, cancellation), Error); });
  wait_until([&] { return executor.waiting() == 1; });
  executor.close();
}

TEST_F(Pretended, AnotherProcessThatHangsOnToTheTokensIsWaitedForHalfAMinute) {
  std::atomic<bool> ran = false;
  Executor theirs = executor_with(1, {});
  Executor ours = executor_with(1, [&](const Command&) {
    ran = true;
    return ProcessResult();
  });
  const Executor::Slot all = theirs.admit({.memory = std::uint64_t{1} << 50}, cancellation);
  std::jthread waiter([&] { EXPECT_TRUE(ours.run({}, {}, cancellation).ok()); });
  wait_until([&] { return ours.waiting() == 1; });
  seconds = 29;
  std::this_thread::sleep_for(3 * Cancellation::patience);
  EXPECT_FALSE(ran);
  seconds = 31;
  waiter.join();
  EXPECT_TRUE(ran);
}

}  // namespace
}  // namespace fatwood
