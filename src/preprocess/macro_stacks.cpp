// A pragma has run if and only if the other directives of its conditional group have, and the output shows those.
// HIP needs this: the header that Clang puts before every source pushes NULL and INT_MAX, in a group that is skipped.

#include "preprocess/macro_stacks.h"

#include <algorithm>
#include <cstdint>
#include <optional>

#include "base/cpp_text.h"
#include "base/files.h"
#include "base/text.h"

namespace fatwood::preprocess {
namespace {

enum class Ran : std::uint8_t { yes, no, maybe };

struct StackPragma {
  std::size_t before_event = 0;
  std::string name;
  bool pushes = false;
  Ran ran = Ran::maybe;
};

std::optional<StackPragma> as_stack_pragma(const Directive& directive) {
  const auto pieces = split(directive.operands, '"');
  if (directive.name != "pragma" || pieces.size() != 3 || pieces[2] != ")") return std::nullopt;
  if (pieces[0] != "push_macro(" && pieces[0] != "pop_macro(") return std::nullopt;
  return StackPragma{.name = std::string(pieces[1]), .pushes = pieces[0] == "push_macro("};
}

bool is_shown_as(const Directive& directive, const Event& event) {
  if (event.line < directive.line || event.line > directive.last_line) return false;
  if (event.kind == Event::Kind::include) return directive.name.starts_with("include");
  return directive.name == (event.kind == Event::Kind::define ? "define" : "undef") &&
         leading_word(directive.operands) == event.macro();
}

// Nothing unless each directive in the visit's output is found in the file, at its line.
std::optional<std::vector<StackPragma>> pragmas_of_visit(const Transcript& transcript, std::uint32_t visit,
                                                         std::string_view text) {
  struct Group {
    std::size_t parent = 0;
    bool shown = false;
    bool defines = false;
  };
  const Visit& range = transcript.visits[visit];
  const auto next_shown = [&](std::size_t after) {
    const auto is_directive = [&](const Event& event) {
      return event.visit == visit && event.kind != Event::Kind::text;
    };
    std::size_t next = after + 1;
    while (next < range.leave_event && !is_directive(transcript.events[next])) ++next;
    return next;
  };

  std::vector<Group> groups = {{.shown = true}};
  std::vector<std::pair<StackPragma, std::size_t>> found;
  std::size_t group = 0;
  std::size_t event = next_shown(range.enter_event);
  for (const Directive& directive : find_directives(text)) {
    if (directive.name == "line" || parse_number(directive.name)) return std::nullopt;
    if (directive.name.starts_with("el") || directive.name == "endif") group = groups[group].parent;
    if (directive.name.starts_with("el") || directive.name.starts_with("if")) {
      groups.push_back({.parent = group});
      group = groups.size() - 1;
    }
    groups[group].defines |= directive.name == "define";
    if (auto pragma = as_stack_pragma(directive)) {
      pragma->before_event = event;
      found.emplace_back(std::move(*pragma), group);
    } else if (event < range.leave_event && is_shown_as(directive, transcript.events[event])) {
      for (std::size_t outer = group; !groups[outer].shown; outer = groups[outer].parent) groups[outer].shown = true;
      event = next_shown(event);
    }
  }
  if (event < range.leave_event) return std::nullopt;

  std::vector<StackPragma> pragmas;
  for (auto& [pragma, home] : found) {
    if (groups[home].shown) pragma.ran = Ran::yes;
    for (std::size_t outer = home; !groups[outer].shown; outer = groups[outer].parent) {
      if (groups[outer].defines) pragma.ran = Ran::no;
    }
    pragmas.push_back(std::move(pragma));
  }
  return pragmas;
}

// In the order of the run. Names of which a file may do more than is seen are added to `unknown`.
std::vector<StackPragma> find_stack_pragmas(const Resumed& run, std::set<std::string>& unknown) {
  const Transcript& transcript = *run.pass->transcript;
  std::vector<StackPragma> all;
  std::size_t cut_until = run.first_visit;
  for (std::uint32_t visit = 0; visit < transcript.visits.size(); ++visit) {
    if (run.cut[visit]) cut_until = std::max<std::size_t>(cut_until, transcript.visits[visit].end);
    const auto& [path, header] = run.pass->visited[visit];
    if (!header || header->facts.pushed_macros.empty()) continue;
    const std::string text = try_read_file(path).value_or("");
    // Clang 14 miscounts lines after a raw string.
    const bool is_readable = visit >= cut_until && digest_of(text) == header->content &&
                             !has_bare_carriage_return(text) && !contains(text, "R\"(");
    const auto pragmas = is_readable ? pragmas_of_visit(transcript, visit, text) : std::nullopt;
    const std::vector<std::string>& names = header->facts.pushed_macros;
    for (const std::string& name : names) {
      // Another mention may be a _Pragma.
      if (!pragmas || std::ranges::count(*pragmas, name, &StackPragma::name) != std::ranges::count(names, name)) {
        unknown.insert(name);
      }
    }
    if (pragmas) all.insert(all.end(), pragmas->begin(), pragmas->end());
  }
  std::ranges::stable_sort(all, {}, &StackPragma::before_event);
  return all;
}

}  // namespace

MacroStacks follow_macro_stacks(const Resumed& run, const Prefix& prefix, std::set<std::string> unknown) {
  std::vector<StackPragma> pragmas = find_stack_pragmas(run, unknown);
  std::map<std::string, std::size_t> depths;
  for (StackPragma& pragma : pragmas) {
    std::size_t& depth = depths[pragma.name];
    if (!pragma.pushes && depth == 0) pragma.ran = Ran::no;  // it has nothing to pop
    if (pragma.ran == Ran::maybe) unknown.insert(pragma.name);
    if (pragma.ran == Ran::yes) depth = pragma.pushes ? depth + 1 : depth - 1;
  }
  MacroStacks stacks;
  for (const auto& [name, depth] : depths) {
    if (depth == 0 && !unknown.contains(name) && !prefix.may_have_pushed(name)) stacks.followed.insert(name);
  }
  for (const StackPragma& pragma : pragmas) {
    if (pragma.ran != Ran::yes || !stacks.followed.contains(pragma.name)) continue;
    stacks.pragmas.emplace(pragma.before_event, std::string("#pragma ") + (pragma.pushes ? "push" : "pop") +
                                                    "_macro(\"" + pragma.name + "\")\n");
  }
  return stacks;
}

}  // namespace fatwood::preprocess
