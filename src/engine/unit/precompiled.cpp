#include "engine/unit/precompiled.h"

#include <utility>

#include "base/text.h"
#include "engine/unit/mistakes.h"
#include "preprocess/restore.h"
#include "toolchain/gcc/precompiled_header.h"

namespace fatwood {
namespace {

constexpr std::uint64_t precompiling_memory = std::uint64_t{1} << 30;

// It is left to the second build with this opening. Nobody waits for one that is being made.
void precompile_if_due(const StepContext& context, Step step, const Digest& key, const Cancellation& cancellation) {
  Session& session = context.session;
  Query used(Hasher().add(key).add("used").finish());
  const std::optional<ActionResult> use = session.cache.find(used);
  if (!use) return session.cache.keep(used.key, {});
  // A package's files are compiled once, and side by side.
  if (use->made_ns >= session.journal.began_ns() || session.request.product == Product::object) return;
  const std::optional<FileLock> lock = session.store.try_lock(key);
  Query query(key);
  if (!lock || session.cache.find(query)) return;
  step.memory = precompiling_memory;
  auto result = run_step(session, context.unit, step, context.workspace, cancellation);
  if (result) result->outputs = {session.store.put_blob(context.workspace.content(step.outputs[0]))};
  context.workspace.give(step.outputs[0], "");
  session.cache.keep(key, result.value_or(ActionResult()));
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
