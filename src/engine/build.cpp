#include "engine/build.h"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <utility>

#include "deps/input_list.h"
#include "engine/housekeeping.h"
#include "engine/report/device_modules.h"
#include "engine/report/report.h"
#include "engine/share/sharing.h"
#include "engine/stages.h"
#include "toolchain/hints.h"

namespace fatwood {
namespace {

StoredBuild look_up(const Request& request, const RequestActions& actions, const BuildOptions& options) {
  const auto look_in = [&](const Store& store) {
    return StoredBuild(request, actions, options.rebuild ? store.as_if_empty() : store);
  };
  StoredBuild stored = look_in(Store(options.store));
  if (stored.product || stored.store.is_writable()) return stored;
  return look_in(Store::spare_in(request.working_directory));
}

void look_elsewhere(StoredBuild& stored, Sharing& sharing, bool ask_remotes) {
  auto found = sharing.find_stored();
  if (!found && ask_remotes) found = sharing.fetch();
  if (!found) return;
  stored.store = std::move(found->store);
  stored.product = std::move(found->result);
  stored.adopted = true;
}

std::vector<UnitReport> cached_units(const Request& request) {
  std::vector<UnitReport> units;
  units.reserve(request.sources.size());
  for (const Source& source : request.sources) units.push_back({.source = source.path, .mode = Mode::cached});
  return units;
}

BuildResult result_of(const StoredBuild& stored, std::vector<UnitReport> units, std::vector<StepReport> steps,
                      const Journal& journal) {
  const Digest digest = stored.product->outputs.at(0);
  std::string warnings;
  std::vector<Digest> inputs = stored.adopted ? stored.product->inputs.lists : std::vector<Digest>();
  for (const auto& unit : stored.units) {
    if (stored.adopted) break;
    warnings += unit->printed;
    inputs.insert(inputs.end(), unit->inputs.lists.begin(), unit->inputs.lists.end());
  }
  return {.artifact = stored.store.blob_path(digest),
          .digest = digest,
          .store = stored.store.root(),
          .warnings = warnings + stored.product->printed,
          .inputs = std::move(inputs),
          .units = std::move(units),
          .steps = std::move(steps),
          .seconds = journal.seconds(),
          .is_from_elsewhere = stored.adopted,
          .lease = stored.lease};
}

std::optional<BuildResult> find(const Request& request, const BuildOptions& options, bool ask_remotes) {
  Journal journal(options);
  const RequestActions actions(request, options);
  StoredBuild stored = look_up(request, actions, options);
  if (!stored.product) {
    Sharing sharing(request, actions, options, stored.store, journal);
    look_elsewhere(stored, sharing, ask_remotes);
    if (ask_remotes) journal.deliver();
    if (!stored.product) return std::nullopt;
    keep_within_limit(stored.store, options.store_limit);
  }
  return result_of(stored, cached_units(request), {}, journal);
}

// Says why nothing in the store would do.
[[noreturn]] void refuse_to_compile(const BuildOptions& options, const StoredBuild& stored, const Sharing& sharing) {
  std::string cause = sharing.mismatch();
  for (const Query& query : stored.queries) cause = cause.empty() ? query.cause : cause;
  throw Error(ErrorKind::missing_tool,
              fmt::format("FATWOOD_NO_COMPILE is 1, and the store {} has no build {}. Build it where that is allowed, "
                          "and bring it here with `fatwood cache export` and `import`, or through FATWOOD_REMOTE.",
                          options.store.native(),
                          cause.empty() ? "of these sources with these flags and tools" : "that fits, as " + cause));
}

void require_tool(const Request& request, const Arguments& command, std::string_view hint) {
  try {
    if (command.empty()) throw Error(ErrorKind::missing_tool, "no compiler is named");
    static_cast<void>(require_program(command[0], request.environment, request.working_directory));
  } catch (const Error& error) {
    throw Error(ErrorKind::missing_tool, fmt::format("{}. {}", error.what(), hint));
  }
}

void check_request(const Request& request) {
  if (request.sources.empty()) throw Error(ErrorKind::bad_value, "there is nothing to build: name at least one source");
  for (const Source& source : request.sources) {
    if (generated_text(request, source) == nullptr) require_source(source.path);
  }
  require_tool(request, request.cxx, "Install a C++ compiler, or name one in CXX.");
  if (std::ranges::count(request.sources, Language::cuda, &Source::language) > 0) {
    require_tool(request, request.nvcc, "Install the CUDA toolkit, or name its folder in CUDA_HOME.");
  }
  if (std::ranges::count(request.sources, Language::hip, &Source::language) > 0) {
    require_tool(request, request.hipcc, "Install ROCm, or name its folder in ROCM_HOME.");
  }
  if (!request.linker.empty()) require_tool(request, request.linker, "It is named as the linker.");
}

// Once more if that may help: if the store lost a file that was needed, or had no room and has now.
void run_stages_patiently(const BuildOptions& options, const RequestActions& actions, Journal& journal,
                          Remotes& remotes, StoredBuild& stored, History& now) {
  const auto run = [&] {
    now.units = cached_units(now.request);
    Session session(now.request, options, stored.store, journal, actions.wrappers(), &remotes);
    run_stages(session, actions, stored, now);
    if (options.chores) options.chores->take_over(session.chores);
  };
  try {
    return run();
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged && !make_room_after(error, stored.store)) throw;
    journal.log(fmt::format("Starting again, as this went wrong: {}", error.what()));
  }
  stored = look_up(now.request, actions, options);
  if (!stored.product) run();
}

void make(const BuildOptions& options, const RequestActions& actions, Journal& journal, Sharing& sharing,
          StoredBuild& stored, History& now) {
  const Request& request = now.request;
  if (options.no_compile) refuse_to_compile(options, stored, sharing);
  try {
    check_request(request);
  } catch (const Error& error) {
    if (sharing.mismatch().empty()) throw;
    throw Error(error.kind(), fmt::format("{} A stored build does not fit, as {}.", error.what(), sharing.mismatch()));
  }
  if (!stored.store.prepare()) {
    throw Error(ErrorKind::system,
                fmt::format("'{}' has to be built, but neither the store {} nor the folder {} can be written. Name a "
                            "folder that can in FATWOOD_CACHE_DIR.",
                            request.name, options.store.native(), request.working_directory.native()));
  }
  try {
    run_stages_patiently(options, actions, journal, sharing.remotes(), stored, now);
  } catch (const Error& error) {
    // Others can use what has succeeded.
    if (error.kind() == ErrorKind::build_failed) sharing.finish();
    throw;
  }
  try {
    if (!stored.adopted) sharing.offer(stored);
    sharing.finish();
  } catch (const Error& error) {
    if (error.kind() == ErrorKind::interrupted) throw;
    journal.log(fmt::format("This build cannot be exported or shared: {}", error.what()));
  }
}

// A failed build keeps those of the one before.
void note_device_objects(const StoredBuild& stored, History& now) {
  const std::optional<History> last = read_history(stored.store, now.request.name);
  for (std::size_t position = 0; position < now.units.size(); ++position) {
    UnitReport& unit = now.units[position];
    if (now.request.sources[position].language != Language::cuda) continue;
    for (const UnitReport& earlier : last ? std::span(last->units) : std::span<const UnitReport>()) {
      if (earlier.source != unit.source) continue;
      unit.device_object = earlier.device_object;
      unit.earlier_device_object = earlier.earlier_device_object;
    }
    if (now.error.empty() && stored.units[position]) {
      const std::vector<Digest>& objects = stored.units[position]->outputs;
      const auto has_kernels = [&](const Digest& object) { return !read_device_modules(stored.store, object).empty(); };
      const Digest& object = *std::find_if(objects.begin(), objects.end() - 1, has_kernels);
      unit.earlier_device_object = std::exchange(unit.device_object, object);
    }
  }
}

void finish(const StoredBuild& stored, const BuildOptions& options, Journal& journal, History& now) {
  const Store& store = stored.store;
  now.seconds = journal.seconds();
  now.ended_ns = now_ns();
  try {
    note_device_objects(stored, now);
    write_history(store, now);
  } catch (const Error& error) {
    journal.log(fmt::format("`fatwood explain` will not know of this build: {}", error.what()));
  }
  journal.save_usage(store);
  keep_within_limit(store, options.store_limit);
  append_report(now.request.name, options, now.units, now.steps, now.seconds, now.error);
  journal.deliver();
}

BuildResult serve(const Request& request, const BuildOptions& options, const StoredBuild& stored, Journal& journal) {
  BuildResult result = result_of(stored, cached_units(request), {}, journal);
  report(request.name, options, result);
  journal.save_usage(stored.store);
  journal.log(result.warnings);
  journal.deliver();
  return result;
}

}  // namespace

std::optional<BuildResult> find_fresh(const Request& request, const BuildOptions& options) {
  return find(request, options, false);
}

std::optional<BuildResult> find_anywhere(const Request& request, const BuildOptions& options) {
  return find(request, options, true);
}

BuildResult build(const Request& request, const BuildOptions& options) {
  Journal journal(options);
  const RequestActions actions(request, options);
  StoredBuild stored = look_up(request, actions, options);
  if (stored.product) {
    journal.count_hit(stored.store, stored.product->outputs, stored.seconds());
    return serve(request, options, stored, journal);
  }
  journal.count_miss();

  History now{.request = request, .tools = actions.tools(), .slice = options.slice};
  try {
    Sharing sharing(request, actions, options, stored.store, journal);
    look_elsewhere(stored, sharing, true);
    if (stored.product) {
      keep_within_limit(stored.store, options.store_limit);
      return serve(request, options, stored, journal);
    }
    make(options, actions, journal, sharing, stored, now);
  } catch (const Error& error) {
    now.error = with_hint(error.what(), error.kind() == ErrorKind::build_failed ? hint_for(error.what()) : "");
    finish(stored, options, journal, now);
    if (now.error != error.what()) throw error.reworded(now.error);
    throw;
  }
  finish(stored, options, journal, now);
  return result_of(stored, std::move(now.units), std::move(now.steps), journal);
}

bool BuildResult::is_at(const fs::path& path) const { return Store(store).has_content(path, digest); }

std::vector<std::string> BuildResult::files_read() const { return fatwood::files_read(inputs, Store(store)); }

bool place(const BuildResult& result, const fs::path& destination) {
  if (result.is_at(destination)) return true;
  if (!can_write(destination.parent_path())) return false;
  // A copy, not a link: others write to this path, and would write through a link into the store.
  write_file_atomically(destination, MappedFile(result.artifact).text(), true);
  return true;
}

void report(std::string_view name, const BuildOptions& options, const BuildResult& result) {
  append_report(name, options, result.units, result.steps, result.seconds, {});
}

void report_failure(std::string_view name, const BuildOptions& options, std::string_view error, double seconds) {
  append_report(name, options, {}, {}, seconds, error);
}

}  // namespace fatwood
