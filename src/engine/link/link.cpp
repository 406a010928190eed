#include "engine/link/link.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "base/system.h"
#include "base/text.h"
#include "deps/record.h"
#include "engine/link/stubs.h"
#include "engine/link/unique_symbols.h"
#include "engine/steps/side_outputs.h"
#include "flags/summary.h"
#include "toolchain/link/device_link.h"
#include "toolchain/link/linker.h"
#include "toolchain/msvc/msvc.h"
#include "toolchain/nvcc/shard_steps.h"

namespace fatwood {
namespace {

class Linker {
 public:
  Linker(Session& session, const std::vector<Digest>& objects, std::vector<StepReport>& steps)
      : session_(session), request_(session.request), steps_(steps), scratch_(session.scratch()) {
    // Under short names, since linkers quote them, and since a wrapper may go by the suffix.
    for (const Digest& object : objects) {
      objects_.push_back(scratch_.path() / fmt::format("{}.{}", objects_.size(), is_msvc(request_.cxx) ? "obj" : "o"));
      std::error_code error;
      fs::create_symlink(session.store.blob_path(object), objects_.back(), error);
      if (error) write_file(objects_.back(), read_file(session.store.blob_path(object)));
    }
  }

  // Adds the object that holds the joined device code, and returns nvcc's output.
  std::string link_device_code(const Cancellation& cancellation) {
    const fs::path object = scratch_.path() / "device.o";
    const ProcessResult result = run("device link", device_link_command(request_, objects_, object), cancellation);
    std::string output = output_of(result, "the device linker");
    if (!result.ok()) throw failure_of_tool(result, Failure::link, output);
    objects_.push_back(object);
    return output;
  }

  // Returns the linker's output.
  std::string link(bool plainly, const Cancellation& cancellation) {
    const ProcessResult result = is_msvc(request_.cxx) ? run_msvc(cancellation) : run_gnu(plainly, cancellation);
    std::string output = output_of(result, "the linker");
    if (!result.ok()) throw failure_of_tool(result, Failure::link, output);
    if (!identify(product_)) throw Error(Failure::link, output + "The linker made no file.\n");
    return output;
  }

  [[nodiscard]] const fs::path& product() const { return product_; }

  [[nodiscard]] std::vector<SideOutput> side_outputs() const {
    return store_side_outputs(traces_.at("link").written, {product_.filename()}, link_command(request_, {}, {}),
                              request_.working_directory, session_.store);
  }

  [[nodiscard]] Inputs inputs() const {
    Inputs inputs;
    for (const auto& [step, trace] : traces_) inputs.add(record(trace, Reading::project, session_.here));
    return inputs;
  }

 private:
  // It cannot be observed, and lists nothing.
  ProcessResult run_msvc(const Cancellation& cancellation) {
    const Arguments command = within_windows_limit(link_command(request_, objects_, product_), scratch_.path());
    ProcessResult result = run("link", command, cancellation);
    traces_["link"].add_listed(library_candidates(request_));
    traces_["link"].add_listed(files_named_by(request_.link_flags, request_.working_directory));
    return result;
  }

  [[nodiscard]] Arguments flags_for_recipes() const {
    for (const std::string& object : request_.lazy_compiler.empty() ? Arguments() : objects_) {
      if (Arguments flags = link_flags_for_recipe(MappedFile(object).text()); !flags.empty()) return flags;
    }
    return {};
  }

  // lld leaves .ctors and .dtors where nothing runs them.
  [[nodiscard]] bool has_old_initialisers() const {
    return std::ranges::any_of(objects_, [](const std::string& object) {
      const MappedFile file(object);
      return find_text(file.text(), ".ctors") != std::string_view::npos ||
             find_text(file.text(), ".dtors") != std::string_view::npos;
    });
  }

  // A faster linker counts only if it has nothing to say, and can be observed.
  ProcessResult run_gnu(bool plainly, const Cancellation& cancellation) {
    Arguments command = link_command(request_, objects_, product_);
    append(command, flags_for_recipes());
    if (const std::string faster = plainly || has_old_initialisers() ? "" : faster_linker(request_); !faster.empty()) {
      ProcessResult result = run_faster(command, faster, cancellation);
      if (output_of(result, faster).empty() && traces_["link"].why_uncacheable.empty()) return result;
    }
    ProcessResult result = run("link", command, cancellation);
    if (!can_observe) traces_["link"].why_uncacheable = "the linker does not say what it read";
    return result;
  }

  ProcessResult run_faster(Arguments command, const std::string& linker, const Cancellation& cancellation) {
    const std::int64_t began_ns = now_ns();
    const fs::path stubs = scratch_.path() / "stubs";
    const bool has_stubs = write_link_stubs(request_, objects_, stubs);
    if (has_stubs) command.insert(std::ranges::find(command, objects_.at(0)), "-L" + stubs.native());
    command.push_back("-fuse-ld=" + linker);
    ProcessResult result = run("link", command, cancellation);
    if (!has_stubs) return result;
    traces_["link"].began_ns = began_ns;
    traces_["link"].add_listed(library_candidates(request_));
    return result;
  }

  ProcessResult run(const std::string& name, const Arguments& command, const Cancellation& cancellation) {
    auto [process, trace] =
        session_.observe(name, {command, request_.working_directory, request_.environment}, scratch_.path(),
                         {.urgency = 1e6, .memory = std::uint64_t{256} << 20}, steps_, cancellation);
    trace.forget(scratch_.path());
    traces_[name] = std::move(trace);
    return std::move(process);
  }

  Session& session_;
  const Request& request_;
  std::vector<StepReport>& steps_;
  TemporaryFolder scratch_;
  // link.exe would add a suffix of its own.
  fs::path product_ = scratch_.path() / (is_msvc(request_.cxx) ? "product.bin" : "product");
  std::map<std::string, Trace> traces_;  // of the last run of each step
  Arguments objects_;
};

// The linker reads the objects in the store, where anything may have happened to them since they were made.
void require_intact(const Store& store, const std::vector<Digest>& objects) {
  if (std::ranges::all_of(objects, [&](const Digest& object) { return store.has_blob(object); })) return;
  throw Error(ErrorKind::damaged,
              fmt::format("an object file in {} was removed or damaged during the build", store.root().native()));
}

ActionResult link_objects(Session& session, const std::vector<Digest>& objects, bool plainly,
                          std::vector<StepReport>& steps, const Cancellation& cancellation) {
  if (session.request.product == Product::object && objects.size() == 1) return {.outputs = objects};
  Linker linker(session, objects, steps);
  ActionResult result;
  try {
    if (needs_device_link(session.request)) result.printed = linker.link_device_code(cancellation);
    result.printed += linker.link(plainly, cancellation);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::interrupted) require_intact(session.store, objects);
    throw;
  }
  require_intact(session.store, objects);
  const MappedFile product(linker.product());
  result.outputs = {session.request.product == Product::object
                        ? session.store.put_blob(with_unique_symbols(product.text(), session.request), true)
                        : session.store.put_blob(product.text(), true)};
  result.side_outputs = linker.side_outputs();
  result.inputs = linker.inputs();
  session.journal.log(result.printed);
  return result;
}

}  // namespace

ActionResult make_product(Session& session, const Action& action, const std::vector<Digest>& objects, bool plainly,
                          std::vector<StepReport>& steps, const Cancellation& cancellation) {
  Query query(action);
  const auto run = [&] { return link_objects(session, objects, plainly, steps, cancellation); };
  return session.find_or_run(query, "linking " + session.request.name, run, cancellation).result;
}

}  // namespace fatwood
