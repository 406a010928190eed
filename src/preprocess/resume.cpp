// A new preprocessor can be given the macros of a prefix, but not its memory of #pragma once. Two things make up for
// that. Empty files at the head of the search path hide the finished headers that we expect to be asked for. One that
// is entered all the same, as it is by a quoted name from its own folder, is cut out of the output, provided that it
// left the preprocessor as it found it.
#include "preprocess/resume.h"

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "preprocess/forecast.h"

namespace fatwood::preprocess {
namespace {

void write_stand_ins(const fs::path& mirror, const std::set<std::string>& names) {
  fs::path last_folder = mirror;
  for (const std::string& name : names) {
    const fs::path file = mirror / name;
    try {
      if (file.parent_path() != last_folder) make_folders(last_folder = file.parent_path());
      write_file(file, "");
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): "a" and "a/b" clash, and the real one is then entered
    }
  }
}

// Decides whether a run may stand for the same text in a whole preprocess, and what to cut from it.
class Judge {
 public:
  Judge(const Prefix& prefix, const Remainder& remainder, Resumed& result)
      : prefix_(prefix), remainder_(remainder), result_(result), pass_(*result.pass), transcript_(*pass_.transcript) {}

  std::string find_difference(const std::string& restoring_path) {
    if (transcript_.imports) return "a file has an #import";
    if (!transcript_.complete || !transcript_.quoted_visits.empty()) return "a file has line markers of its own";
    if (!find_start(restoring_path)) return "the compiler includes a file that its flags do not name";
    for (std::size_t index = result_.first_event; index < transcript_.events.size(); ++index) {
      const Event& event = transcript_.events[index];
      if (event.kind == Event::Kind::define && prefix_.may_have_pushed(event.macro())) {
        return "the macro " + std::string(event.macro()) + " is defined after a push_macro of it";
      }
    }
    for (std::size_t visit = result_.first_visit; visit < transcript_.visits.size();) {
      const auto known = acquaintance(visit);
      const bool finished = known && (known->repeat == Repeat::once || known->repeat == Repeat::maybe_once);
      if (finished && !(known->repeat == Repeat::once ? can_cut(visit) : is_silent(visit))) {
        return pass_.visited[visit].path + " has a #pragma once, and is included again in a way that cannot be undone";
      }
      result_.cut[visit] = finished && known->repeat == Repeat::once;
      visit = result_.cut[visit] ? transcript_.visits[visit].end : visit + 1;
    }
    return "";
  }

 private:
  bool find_start(const std::string& restoring_path) {
    const auto restoring = std::ranges::find(pass_.visited, restoring_path, &Pass::File::path);
    if (restoring == pass_.visited.end()) return false;
    const Visit& visit = transcript_.visits[restoring - pass_.visited.begin()];
    result_.first_event = visit.leave_event + 1;
    result_.first_visit = visit.end;
    const auto is_text = [](const Event& event) { return event.kind == Event::Kind::text; };
    const auto before = std::span(transcript_.events).first(visit.enter_event);
    const auto after = std::span(transcript_.visits).subspan(visit.end);
    return std::ranges::none_of(before, is_text) &&
           std::ranges::count(after, true, &Visit::forced) <= std::ssize(remainder_.forced);
  }

  [[nodiscard]] std::optional<Prefix::SeenHeader> acquaintance(std::size_t visit) const {
    const HeaderPointer& header = pass_.visited[visit].header;
    return header ? prefix_.knows(*header) : std::nullopt;
  }

  [[nodiscard]] std::span<const Event> events_of(std::size_t visit) const {
    const Visit& range = transcript_.visits[visit];
    return std::span(transcript_.events).subspan(range.enter_event + 1, range.leave_event - range.enter_event - 1);
  }

  // It makes no difference whether such a visit happens.
  [[nodiscard]] bool is_silent(std::size_t visit) const { return events_of(visit).empty(); }

  bool can_cut(std::size_t visit) {
    if (is_silent(visit)) return true;
    if (pass_.counter != prefix_.counter()) return false;  // the visit may be what moved it
    for (std::size_t inner = visit; inner < transcript_.visits[visit].end; ++inner) {
      const HeaderPointer& header = pass_.visited[inner].header;
      if (!header) continue;  // a stand-in
      const auto known = prefix_.knows(*header);
      if (!known || (inner != visit && !known->same_file) || !header->facts.pushed_macros.empty()) return false;
      if (known->repeat == Repeat::maybe_once && !is_silent(inner)) return false;
    }
    return restores_macros(visit);
  }

  bool restores_macros(std::size_t visit) {
    if (events_seen_ == 0) find_pushed();
    for (; events_seen_ < transcript_.visits[visit].enter_event; ++events_seen_) {
      apply(transcript_.events[events_seen_], macros_);
    }
    Definitions changed;
    for (const Event& event : events_of(visit)) apply(event, changed);
    return std::ranges::all_of(changed, [&](const auto& entry) {
      return macros_[entry.first] == entry.second && !pushed_.contains(entry.first);
    });
  }

  // The transcript does not show what pop_macro brings back.
  void find_pushed() {
    const auto add = [&](const HeaderFacts& facts) {
      pushed_.insert(facts.pushed_macros.begin(), facts.pushed_macros.end());
    };
    for (const std::string_view name : prefix_.popped_names()) pushed_.insert(name);
    if (remainder_.source != nullptr) add(*remainder_.source);
    for (const Pass::File& file : pass_.visited) {
      if (file.header) add(file.header->facts);
    }
  }

  using Definitions = std::unordered_map<std::string_view, std::string_view>;  // empty if undefined

  static void apply(const Event& event, Definitions& definitions) {
    if (event.changes_macro()) definitions[event.macro()] = event.kind == Event::Kind::define ? event.text : "";
  }

  const Prefix& prefix_;
  const Remainder& remainder_;
  Resumed& result_;
  const Pass& pass_;
  const Transcript& transcript_;
  Definitions macros_;
  std::size_t events_seen_ = 0;
  std::set<std::string_view> pushed_;
};

}  // namespace

Resumed resume(const Context& context, const Prefix& prefix, const Remainder& remainder) {
  const bool is_rest = remainder.source != nullptr;
  const std::string restoring_path = context.compiler.make_folder() / "saved.h";
  write_file(restoring_path, prefix.restoring_header(is_rest ? Arguments{} : context.flags.per_build_macros));

  PassRequest request{.flags = {"-include", restoring_path},
                      .file = context.compiler.write_source(remainder.text + std::string(counter_probe)),
                      .has_counter_probe = true,
                      .forced = remainder.forced,
                      .source = remainder.source};
  if (prefix.has_once_files()) {
    std::vector<HeaderSearch> includes = remainder.includes;
    for (const std::string& name : remainder.forced) includes.push_back(context.forced_lookup(name));
    const fs::path mirror = context.compiler.make_folder();
    write_stand_ins(mirror, forecast(context, prefix, includes).finished_names);
    request.flags.insert(request.flags.end(), {"-I", mirror});
  }
  request.flags.insert(request.flags.end(), context.flags.shared.begin(), context.flags.shared.end());
  if (is_rest)
    request.flags.insert(request.flags.end(), context.flags.per_build.begin(), context.flags.per_build.end());
  for (const std::string& name : remainder.forced) request.flags.insert(request.flags.end(), {"-include", name});

  Resumed result{.pass = run_pass(context, request)};
  const Pass& pass = *result.pass;
  if (!pass.process.ok() || !pass.transcript) {
    result.why_whole = "the preprocessor reports an error, or a header needs a macro that is not saved";
  } else if (!pass.process.standard_error.empty()) {
    result.why_whole = "the preprocessor has warnings";
  } else if (!pass.why_uncacheable.empty()) {
    result.why_whole = pass.why_uncacheable;
  } else if (pass.looked_beside_copy) {
    result.why_whole = "the source looks beside itself for a file that no #include names";
  } else {
    result.cut.resize(pass.transcript->visits.size());
    result.why_whole = Judge(prefix, remainder, result).find_difference(restoring_path);
  }
  return result;
}

}  // namespace fatwood::preprocess
