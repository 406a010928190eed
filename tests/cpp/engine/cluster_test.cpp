#include <gtest/gtest.h>

#include <thread>

#include "base/compression.h"
#include "deps/fingerprint.h"
#include "engine/cluster/job.h"
#include "plan/plan.h"

namespace fatwood {
namespace {

// The tool joins an input with a file of the worker's own.
class Worker : public testing::Test {
 protected:
  Worker() {
    write_file(library, "worker's");
    std::this_thread::sleep_for(2 * settling_time);
  }

  StepAnswer answer(std::string_view input = "input ") {
    const std::string compressed = compress(input);
    const std::string_view file = compressed;
    return read_answer(answer_job(write_job(job), {&file, 1}, store, Cancellation()));
  }

  TemporaryFolder folder;
  Store store{folder.path()};
  fs::path library = folder.path() / "library";
  StepJob job{
      .arguments = {"/bin/sh", "-c", R"(cat "$1" "$2" > "$3")", "sh", in_scratch("in"), library, in_scratch("out")},
      .working_directory = "/absent",
      .variables = {{"PATH", "/usr/bin:/bin"}},
      .tools = export_fingerprints({}),
      .inputs = {{"in", digest_of("input ")}},
      .outputs = {"out"}};
};

TEST_F(Worker, TellsAllThatItsToolHasRead) {
  const StepAnswer done = answer();
  ASSERT_EQ(done.refusal, "");
  EXPECT_EQ(done.outputs, Arguments{"input worker's"});
  const Surroundings here{store, job.variables, folder.path()};
  EXPECT_TRUE(import_fingerprints(done.fingerprints, here));
  write_file(library, "caller's");
  EXPECT_FALSE(import_fingerprints(done.fingerprints, here));
}

TEST_F(Worker, RefusesOtherToolsInputsAndReleases) {
  EXPECT_EQ(answer("other").refusal, "an input has arrived damaged");
  job.tools = export_fingerprints({{.subject = "/bin/sh", .state = digest_of("another shell")}});
  EXPECT_EQ(answer().refusal, "its compilers are others, or elsewhere");
  EXPECT_EQ(read_answer(answer_job("other", {}, store, Cancellation())).refusal, "it has another release of fatwood");
}

}  // namespace
}  // namespace fatwood
