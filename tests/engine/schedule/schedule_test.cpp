#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "base/throws.h"
#include "schedule/scheduler.h"
#include "schedule/tasks.h"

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
  run_tasks(tasks, Cancellation());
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
  const std::vector<Task> tasks = {{[&](const Cancellation& cancellation) { run_tasks(inner, cancellation); }},
                                   {[&](const Cancellation&) {
                                     wait_until([&] { return started.load(); });
                                     throw Error(ErrorKind::build_failed, "first");
                                   }},
                                   {[&](const Cancellation&) { follower_ran = true; }, {1}}};
  EXPECT_TRUE(throws(ErrorKind::build_failed, "first", [&] { run_tasks(tasks, Cancellation()); }));
  EXPECT_FALSE(follower_ran);
}

class Scheduling : public testing::Test {
 protected:
  // A machine with this many megabytes, all free.
  [[nodiscard]] Machine machine_with(int megabytes) const {
    make_folders(folder.path() / "proc");
    const std::string size = std::to_string(megabytes * 1024) + " kB\n";
    write_file(folder.path() / "proc/meminfo", "MemTotal: " + size + "MemAvailable: " + size);
    return Machine(folder.path());
  }

  TemporaryFolder folder;
  Store store{folder.path() / "store"};
  Cancellation cancellation;
};

TEST_F(Scheduling, TheMostUrgentJobGoesFirst) {
  Scheduler scheduler(store, 1);
  std::vector<int> order;
  {
    std::vector<std::jthread> threads;
    const Scheduler::Slot only = scheduler.admit({}, cancellation);
    for (const int urgency : {2, 9, 5}) {
      threads.emplace_back([&, urgency] {
        const Scheduler::Slot slot = scheduler.admit({.urgency = static_cast<double>(urgency)}, cancellation);
        order.push_back(urgency);
      });
    }
    wait_until([&] { return scheduler.waiting() == 3; });
  }
  EXPECT_THAT(order, ElementsAre(9, 5, 2));
}

TEST_F(Scheduling, ALargeJobWaitsForThatOfAnotherBuild) {
  Scheduler ours(store, 256, machine_with(1000));
  Scheduler theirs(store, 256, machine_with(1000));
  const Demand large{.memory = std::uint64_t{500} << 20};
  std::atomic<bool> admitted = false;
  std::jthread waiter;
  {
    const Scheduler::Slot slot = theirs.admit(large, cancellation);
    static_cast<void>(ours.admit({.memory = std::uint64_t{100} << 20}, cancellation));
    waiter = std::jthread([&] {
      const Scheduler::Slot second = ours.admit(large, cancellation);
      admitted = true;
    });
    wait_until([&] { return ours.waiting() == 1 || admitted; });
    EXPECT_FALSE(admitted);
  }
  waiter.join();
  EXPECT_TRUE(admitted);
}

TEST_F(Scheduling, AJobThatNeedsAllSeatsKeepsThoseThatAreFreeFromLaterJobs) {
  Scheduler ours(store, 256, machine_with(1000));
  Scheduler theirs(store, 256, machine_with(1000));
  std::atomic<int> admitted = 0;
  {
    std::vector<std::jthread> threads;
    const Scheduler::Slot slot = theirs.admit({}, cancellation);
    for (Scheduler* scheduler : {&ours, &theirs}) {
      threads.emplace_back([&, scheduler] {
        static_cast<void>(scheduler->admit({.memory = scheduler == &ours ? std::uint64_t{1} << 40 : 0}, cancellation));
        ++admitted;
      });
      wait_until([&] { return scheduler->waiting() == 1 || admitted > 0; });
    }
    EXPECT_EQ(admitted, 0);
  }
  EXPECT_EQ(admitted, 2);
}

TEST_F(Scheduling, AJobLargerThanTheMachineStillRuns) {
  Scheduler scheduler(store, 2, machine_with(100));
  EXPECT_TRUE(
      scheduler.run({{"true"}, {}, current_environment()}, {.memory = std::uint64_t{1} << 40}, cancellation).ok());
}

TEST_F(Scheduling, JobsKilledBesideOthersAreTriedAgainWithFewer) {
  Scheduler scheduler(store, 4);
  const Command alone_only{
      {"sh", "-c", "mkdir busy || { touch died; kill -9 $$; }; until [ -e died ]; do sleep 0.01; done; rmdir busy"},
      folder.path(),
      current_environment()};
  const std::vector<Task> tasks(
      4, {[&](const Cancellation& own) { EXPECT_TRUE(scheduler.run(alone_only, {}, own).ok()); }});
  run_tasks(tasks, cancellation);
}

TEST_F(Scheduling, AJobThatIsKilledAloneIsGivenUp) {
  Scheduler scheduler(store, 4);
  const Command doomed{{"sh", "-c", "echo >> tries; kill -9 $$"}, folder.path(), current_environment()};
  EXPECT_TRUE(ran_out_of_memory(scheduler.run(doomed, {}, cancellation)));
  EXPECT_EQ(read_file(folder.path() / "tries"), "\n\n");
}

}  // namespace
}  // namespace fatwood
