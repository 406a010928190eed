#include "engine/unit/precompiled.h"

#include <utility>

#include "base/machine.h"
#include "base/text.h"
#include "deps/record.h"
#include "engine/unit/mistakes.h"
#include "preprocess/restore.h"
#include "toolchain/gcc/precompiled_header.h"

namespace fatwood {
namespace {

constexpr Cost precompiling_cost{.memory = std::uint64_t{1} << 30};

// It can outlive its build.
struct Precompiling {
  Store store;
  Environment environment;  // the request's
  fs::path scratch_parent;
  Command command;
  Step step;
  std::string opening;
  Digest key;

  // Nobody waits for a header that is being made.
  void run(const std::function<ProcessResult(const Command&, const fs::path& scratch)>& start) const {
    if (!identify(store.folder())) return;
    const std::optional<FileLock> lock = store.try_lock(key);
    if (!lock) return;
    // The tool works there too, as a build directory is often temporary.
    const ScratchArea area(scratch_parent);
    const fs::path& scratch = area.path();
    const Surroundings here{store, environment, scratch};
    const ActionCache cache(here);
    Query query(key);
    if (cache.find(query)) return;
    write_file(scratch / step.inputs[0], opening);
    Command own = command;
    for (std::string& word : own.arguments) word = replace_all(word, scratch_mark, scratch.native());
    own.environment["TMPDIR"] = scratch;
    own.working_directory = scratch;
    auto [process, trace] = observe(std::move(own), [&](const Command& observed) { return start(observed, scratch); });
    // A store that has been removed meanwhile is not to come back.
    if (!identify(store.folder()) || is_disk_full(scratch) || ran_out_of_memory(process)) return;
    if (!process.ok()) return cache.keep(key, {});
    trace.forget(scratch);
    cache.keep(key, {.outputs = {store.put_blob(MappedFile(scratch / step.outputs[0]).text())},
                     .inputs = record(trace, Reading::toolchain, here),
                     .seconds = process.seconds});
  }
};

// It is left to the second build with this opening.
bool is_due(const Session& session, const Digest& key) {
  Query used(Hasher().add(key).add("used").finish());
  const std::optional<ActionResult> use = session.cache.find(used);
  if (!use) session.cache.keep(used.key, {});
  // A package's files are compiled once, and side by side.
  return use && use->made_ns < session.journal.began_ns() && session.request.product != Product::object;
}

void precompile_if_due(const StepContext& context, const Step& step, const Digest& key,
                       const Cancellation& cancellation) {
  Session& session = context.session;
  if (!is_due(session, key)) return;
  Precompiling job{.store = session.store,
                   .environment = session.request.environment,
                   .scratch_parent = session.scratch_area.path().parent_path(),
                   .command = {step.arguments, {}, context.unit.plan.environment},
                   .step = step,
                   .opening = std::string(context.workspace.content(step.inputs[0])),
                   .key = key};
  std::string& program = job.command.arguments.at(0);
  program = require_program(program, job.command.environment, session.request.working_directory);
  // As a chore it takes no job token, for which the next build would wait. So MAX_JOBS could not count it.
  if (session.options.chores && session.options.jobs == 0 && Machine().free_memory() > 2 * precompiling_cost.memory) {
    return session.chores.add([job = std::move(job)](const Cancellation& unwanted) {
      try {
        job.run([&](const Command& command, const fs::path&) { return run_process(command, unwanted); });
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): a later build tries again
      }
      return Chores::Warnings();
    });
  }
  job.run([&](const Command& command, const fs::path& scratch) {
    return session.run(step.name, command, scratch, precompiling_cost, context.unit.report.steps, cancellation);
  });
}

// Of the libraries it would speak with another chain of includes, and with some warnings that their pragmas turn off.
bool speaks_of_libraries(const std::string& output, const IsLibrary& is_library) {
  return contains(output, preprocess::opening_includer) || contains(output, opening_header) ||
         contains(output, "<command-line>") ||
         users_warnings(output, is_library) != users_warnings(output, [](std::string_view) { return false; });
}

}  // namespace

Shortcut with_precompiled_opening(const StepContext& context, const Step& compile, std::string opening,
                                  std::string_view rest, const IsLibrary& is_library) {
  const Session& session = context.session;
  Workspace& workspace = context.workspace;
  const std::optional<std::string> pragmas = lasting_pragmas(opening);
  if (!pragmas || !session.options.has_large_store()) return {};
  const Step precompile = precompiling_step(compile);
  Action action(precompile.tool, precompile.portable_arguments, tool_variables(session.request.environment), {"gch"});
  action.add_input("opening", digest_of(opening));
  Query query(action);
  workspace.give(precompile.inputs[0], std::move(opening));
  const std::optional<ActionResult> header = session.cache.find(query);
  if (!header) {
    return {.meanwhile = [&context, precompile, key = query.key](const Cancellation& own) {
      precompile_if_due(context, precompile, key, own);
    }};
  }
  if (header->outputs.empty()) return {};  // GCC has refused
  std::error_code is_there;
  fs::create_symlink(session.store.blob_path(header->outputs[0]), workspace.folder() / precompile.outputs[0], is_there);

  // The rest takes the place of the whole on the disk, as the file's name has an effect.
  const fs::path source = workspace.folder() / source_of(compile);
  make_folders(source.parent_path());
  write_file(source, *pragmas + std::string(rest));
  const auto holds = [&is_library](const ProcessResult& process) {
    const std::string output = process.standard_output + process.standard_error;
    return (process.ok() || read_complaint(output, is_library)) && !speaks_of_libraries(output, is_library);
  };
  return {.step = step_after_header(compile), .holds = holds, .inputs = header->inputs};
}

}  // namespace fatwood
