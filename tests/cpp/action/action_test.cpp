#include <gmock/gmock.h>

#include <atomic>
#include <thread>

#include "action/action_cache.h"

namespace fatwood {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

TEST(Action, HasNoAbsolutePathAndStillTellsThemApart) {
  const auto in = [](const std::string& folder) {
    return Action({},
                  {folder + "/cc", "-I" + folder, "-Wl,-rpath," + folder, "--a=" + folder, "@" + folder, "-Isub/dir"},
                  {{"CPATH", "x:" + folder}}, {".o"});
  };
  const Action action = in("/top/one");
  EXPECT_THAT(action.arguments,
              ElementsAre("<path 0>", "-I<path 1>", "-Wl,-rpath,<path 2>", "--a=<path 3>", "@<path 4>", "-Isub/dir"));
  EXPECT_THAT(action.environment, Each(testing::Pair("CPATH", Not(HasSubstr("/top")))));
  EXPECT_EQ(action.digest(), in("/top/one").digest());
  EXPECT_NE(action.digest(), in("/top/two").digest());
}

TEST(Action, EveryPartCountsInItsDigest) {
  std::vector<Action> actions(6, Action({}, {"cc"}, {}, {".o"}));
  actions[1].tool = digest_of("other");
  actions[2].arguments.emplace_back("-O2");
  actions[3].environment["CPATH"] = "";
  actions[4].add_input(".ii", {});
  actions[5].outputs.emplace_back(".d");
  std::set<Digest> digests;
  for (const Action& action : actions) digests.insert(action.digest());
  EXPECT_EQ(digests.size(), actions.size());
}

// Its tool copies a file.
class Caching : public testing::Test {
 protected:
  Caching() { write_file(input, "one"); }

  std::string output(Query query) {
    const auto copy = [&] {
      ++runs;
      return ActionResult{.outputs = {store.put_blob(read_file(input))},
                          .inputs = {.fingerprints = {Fingerprint::of_file(input, store)}, .why_uncacheable = trouble}};
    };
    const ActionResult result = cache.find_or_run(query, copy, Cancellation()).result;
    cause = query.cause;
    return read_file(store.blob_path(result.outputs.at(0)));
  }

  TemporaryFolder folder;
  fs::path input = folder.path() / "input";
  Store store{folder.path() / "store"};
  Environment environment;
  ActionCache cache{{store, environment, folder.path()}};
  const Query copying{Action({}, {"cp"}, {}, {"copy"})};
  std::atomic<int> runs = 0;
  Reason trouble;
  static inline thread_local Reason cause;
};

TEST_F(Caching, EqualActionsRunOnceWhoeverWantsThem) {
  {
    std::vector<std::jthread> threads(8);
    for (std::jthread& thread : threads) thread = std::jthread([&] { EXPECT_EQ(output(copying), "one"); });
  }
  EXPECT_EQ(runs, 1);
}

TEST_F(Caching, AResultHoldsWhileWhatWasReadDoesAndAgainAfterAnUndo) {
  for (const char* text : {"one", "other", "one"}) {
    write_file(input, text);
    EXPECT_EQ(output(copying), text);
  }
  EXPECT_EQ(runs, 2);
  EXPECT_THAT(cause, HasSubstr("input has changed"));
}

TEST_F(Caching, ALostOutputOrAnUncacheableResultIsAMiss) {
  trouble = "it read the clock";
  EXPECT_EQ(output(copying), "one");
  trouble.clear();
  EXPECT_EQ(output(copying), "one");
  fs::remove(store.blob_path(digest_of("one")));
  EXPECT_EQ(output(copying), "one");
  EXPECT_EQ(runs, 3);
  EXPECT_THAT(cause, HasSubstr("gone or damaged"));
}

}  // namespace
}  // namespace fatwood
