#include "engine/unit/large_libraries.h"

#include <algorithm>
#include <map>
#include <utility>

#include "base/cpp_text.h"
#include "base/text.h"
#include "engine/steps/diagnostics.h"
#include "engine/steps/steps.h"
#include "engine/steps/text_keys.h"
#include "engine/unit/views.h"
#include "flags/parser.h"

namespace fatwood {
namespace {

// Of preprocessed text. Less is read in a fraction of a second, and a project's own headers rarely have more.
constexpr std::size_t large_library = std::size_t{512} * 1024;

struct LargeLibraries {
  std::vector<std::string> roots;
  std::string_view opening;  // the view, as far as their last line
};

// The first folder below the one through which a header was found, as "cutlass/include/cute". Empty if there is none.
std::string library_of(const std::string& file, const std::vector<std::string>& folders) {
  std::size_t start = 0;
  for (const std::string& folder : folders) {
    if (is_under_any(file, {folder})) start = std::max(start, file.find_first_not_of('/', folder.size()));
  }
  const std::size_t end = file.find('/', start);
  return start == 0 || end == std::string::npos ? "" : file.substr(0, end);
}

// The position of the line's end before it. Preprocessed text has few other number signs, so this is the quick way.
std::size_t next_marker(std::string_view text, std::size_t from) {
  std::size_t at = text.find("# ", from + 1);
  while (at != std::string_view::npos && text[at - 1] != '\n') at = text.find("# ", at + 1);
  return at == std::string_view::npos ? at : at - 1;
}

LargeLibraries find_large_libraries(const Unit& unit, std::size_t view, const std::vector<std::string>& known) {
  std::vector<std::string> folders = values_of(unit.plan.views.at(0).flags, {"-I", "-iquote"});
  folders.push_back(unit.source.path.parent_path());
  struct Extent {
    std::size_t bytes = 0;
    std::size_t end = 0;
  };
  std::map<std::string, Extent> extents;
  const std::string_view text = unit.views.at(view).text();
  for (std::size_t marker = next_marker(text, 0), next = 0; marker != std::string_view::npos; marker = next) {
    next = next_marker(text, marker + 1);
    const std::string_view line = text.substr(marker + 1, text.find('\n', marker + 1) - marker - 1);
    const std::size_t open = line.find('"');
    const std::size_t close = line.rfind('"');
    if (open == close || contains(line.substr(close), " 3")) continue;
    const std::string file = unquote_file_name(line.substr(open, close + 1 - open));
    const std::string library = is_under_any(file, known) ? "" : library_of(file, folders);
    if (library.empty()) continue;
    Extent& extent = extents[library];
    extent.end = std::min(next, text.size());
    extent.bytes += extent.end - marker;
  }
  LargeLibraries found;
  for (const auto& [library, extent] : extents) {
    if (extent.bytes < large_library || is_under_any(unit.source.path.native(), {library})) continue;
    found.roots.push_back(library);
    if (extent.end >= found.opening.size()) found.opening = text.substr(0, extent.end + 1);
  }
  return found;
}

// The steps that would find an error in a library, each with its view. None if a warning could be one.
std::vector<std::pair<Step, std::size_t>> checking_steps(const Unit& unit) {
  const UnitPlan& plan = unit.plan;
  std::vector<std::pair<Step, std::size_t>> steps;
  if (unit.source.language == Language::cuda && !plan.warnings_may_be_errors) {
    for (const Step& step : steps_of(plan, {Role::separate_host, Role::compile_device})) {
      steps.emplace_back(step, std::ranges::find(plan.views, step.inputs.back(), &View::file) - plan.views.begin());
    }
  } else if (unit.source.language == Language::cxx && !plan.host_is_clang) {
    Step step = plan.steps.at(0);
    const auto makes_errors = [](const std::string& flag) {
      return flag == "-Werror" || flag == "-pedantic-errors" ||
             (flag.starts_with("-Werror=") && flag != "-Werror=format-security");
    };
    if (std::ranges::any_of(step.arguments, makes_errors)) return {};
    step.inputs = {std::exchange(step.restored_input, "")};
    step.outputs.clear();
    for (Arguments* words : {&step.arguments, &step.portable_arguments})
      append(*words, {"-fpreprocessed", "-fsyntax-only"});
    steps.emplace_back(std::move(step), 0);
  }
  return steps;
}

struct LibraryRefused : std::exception {};

class LibraryCheck {
 public:
  LibraryCheck(Session& session, const Unit& unit, Step step, std::string_view opening, std::vector<std::string> known)
      : session_(session), unit_(unit), opening_(opening), known_(std::move(known)), step_(std::move(step)) {
    step_.name = "check headers";
    step_.seconds = 5e-7 * static_cast<double>(opening.size() + 1);
  }

  // One serves all sources that open alike, and all edits to the rest.
  ActionResult run(const Cancellation& cancellation) {
    Action action(step_.tool, step_.portable_arguments, tool_variables(session_.request.environment), {"check"});
    action.add_input("opening", digest_of_code(opening_, Positions::dropped));
    const Digest exact = digest_of(opening_);
    const auto accept = [&](const ActionResult& stored) { return stored.printed.empty() || stored.exact == exact; };
    const auto check = [&] {
      ActionResult result = read_all(cancellation);
      result.exact = exact;
      return result;
    };
    Query query(action);
    query.seconds = step_.seconds;
    return session_.find_or_run(query, "checking the same headers", check, cancellation, accept).result;
  }

 private:
  [[nodiscard]] std::string sliced_opening(const Cancellation& cancellation) const try {
    const Executor::Slot slot = session_.executor.admit({.memory = 10 * opening_.size()}, cancellation);
    slicer::Slice slice({&opening_, 1}, {.library_roots = known_, .cuda = unit_.source.language == Language::cuda});
    return slice.text(0);
  } catch (const slicer::CannotSlice&) {
    throw LibraryRefused();
  }

  ActionResult read_all(const Cancellation& cancellation) {
    Workspace workspace(session_.scratch());
    for (const auto& [name, text] : unit_.plan.given_files) workspace.give(name, text);
    workspace.give(step_.inputs.back(), sliced_opening(cancellation));
    const IsLibrary is_library = [&](std::string_view file) { return is_library_file(file, unit_, known_); };
    const StepHooks hooks{.filter =
                              [&](const Step&, std::string_view output) {
                                return without_disuse(without_slicing_warnings(output, is_library),
                                                      [](const Disuse&) { return true; });
                              },
                          .inspect = [](const Step&) {},
                          .fail = [](const Step&, const std::string&) { throw LibraryRefused(); }};
    return sum_of(run_steps({session_, unit_, workspace, hooks}, {step_}, cancellation)).result;
  }

  Session& session_;
  const Unit& unit_;
  std::string_view opening_;
  std::vector<std::string> known_;
  Step step_;
};

}  // namespace

Compiled with_large_libraries(Session& session, Unit& unit, const std::function<Compiled(const Cancellation&)>& compile,
                              const Cancellation& cancellation) {
  const std::vector<std::pair<Step, std::size_t>> readers = checking_steps(unit);
  if (readers.empty()) return compile(cancellation);
  const std::vector<std::string> known = spelled_roots(session.request, unit.plan);
  std::vector<ActionResult> checks(readers.size());
  std::vector<std::string> roots;
  Compiled compiled;
  std::vector<Task> tasks = {{[&](const Cancellation& own) { compiled = compile(own); }}};
  for (std::size_t index = 0; index < readers.size(); ++index) {
    const LargeLibraries found = find_large_libraries(unit, readers[index].second, known);
    if (index == 0) roots = found.roots;
    if (roots.empty() || found.roots != roots) return compile(cancellation);
    tasks.push_back({[&, index, opening = found.opening](const Cancellation& own) {
      checks[index] = LibraryCheck(session, unit, readers[index].first, opening, known).run(own);
      // GCC's warnings depend on comments and macros, so they are right only for the text as it was written.
      if (unit.source.language == Language::cxx && !checks[index].printed.empty()) throw LibraryRefused();
    }});
  }
  unit.plan.large_libraries = roots;
  try {
    TaskPool(tasks.size()).run(tasks, cancellation);
  } catch (const LibraryRefused&) {
    unit.plan.large_libraries.clear();
    return compile(cancellation);
  }
  for (const ActionResult& check : checks) {
    compiled.result.printed.insert(0, without_repeats(check.printed, compiled.result.printed));
    compiled.result.inputs.add(check.inputs);
  }
  return compiled;
}

}  // namespace fatwood
