#include "preprocess/header_facts.h"

#include <algorithm>
#include <span>

#include "base/cpp_text.h"
#include "base/text.h"

namespace fatwood::preprocess {
namespace {

// Calls found(before, after) for each place where the word stands, in comments and strings too, since _Pragma takes a
// string. The search goes by the word's letter at `rare`, which should be one that code seldom has.
template <class Found>
void find_each(std::string_view text, std::string_view word, std::size_t rare, const Found& found) {
  for (std::size_t at = text.find(word[rare], rare); at != std::string_view::npos; at = text.find(word[rare], at + 1)) {
    const std::size_t begin = at - rare;
    if (!text.substr(begin).starts_with(word)) continue;
    const std::string_view after = text.substr(begin + word.size());
    const bool whole = (begin == 0 || !is_word_character(text[begin - 1])) && leading_word(after).empty();
    if (whole) found(text.substr(0, begin), after);
  }
}

std::string_view without_last(std::string_view text, std::string_view characters) {
  return text.substr(0, text.find_last_not_of(characters) + 1);
}

std::string_view without_first(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

void find_stateful_words(std::string_view text, HeaderFacts& facts) {
  const auto pushed = [&](std::string_view /*before*/, std::string_view after) {
    after = skip_blanks(after);
    const std::string_view operand = without_first(after, "( \t\\");
    const std::string_view name = operand.starts_with('"') ? leading_word(operand.substr(1)) : "";
    if (after.starts_with('(') && !name.empty()) {
      facts.pushed_macros.emplace_back(name);
    } else {
      facts.unsavable = "push_macro or pop_macro with a computed name";
    }
  };
  if (contains(text, "_macro")) {
    find_each(text, "push_macro", 3, pushed);
    find_each(text, "pop_macro", 0, pushed);
  }
  find_each(text, "GCC", 0, [&](std::string_view /*before*/, std::string_view after) {
    facts.system_header_pragma |= skip_blanks(after).starts_with("system_header");
  });
  find_each(text, "poison", 0, [&](std::string_view before, std::string_view after) {
    before = without_last(before, " \t");
    if (!before.ends_with("GCC") && !before.ends_with("clang")) return;
    for (std::string_view name; !(name = leading_word(after = skip_blanks(after))).empty();) {
      facts.poisoned.emplace_back(name);
      after.remove_prefix(name.size());
    }
    if (after.starts_with('\\') || after.starts_with(')') || after.starts_with("/*")) {
      facts.unsavable = "a poison pragma that is not on a plain line";
    }
  });
  for (const std::string_view name : {"__DATE__", "__TIME__", "__TIMESTAMP__"}) {
    find_each(text, name, 2, [&](std::string_view /*before*/, std::string_view /*after*/) { facts.unsavable = name; });
  }
}

// Any operand may reach __has_include through a macro, so all that looks like a header's name counts.
void find_header_names(std::string_view text, std::vector<HeaderName>& names) {
  for (std::size_t at = 0; (at = text.find_first_of("<\"", at)) != std::string_view::npos; ++at) {
    auto header = parse_header_name(text.substr(at));
    if (!header) continue;
    const bool comparison = !header->quoted && header->name.find_first_of("<=&|(") != std::string::npos;
    if (comparison) continue;
    at += header->name.size() + 1;
    names.push_back(std::move(*header));
  }
}

void find_probes_in_macro(std::string_view definition, std::vector<HeaderName>& names) {
  const std::string_view body = skip_blanks(definition.substr(leading_word(definition).size()));
  const auto header = parse_header_name(body);
  const bool only_a_name = header && header->name.size() + 2 == body.size() && !contains(body, " ");
  if (only_a_name || contains(body, "has_include") || contains(body, "HAS_INCLUDE")) find_header_names(body, names);
}

bool opens_condition(const Directive& directive) { return directive.name.starts_with("if"); }
bool is_alternative(const Directive& directive) { return directive.name.starts_with("el"); }
bool is_pragma_once(const Directive& directive) { return directive.name == "pragma" && directive.operands == "once"; }

void find_once(std::span<const Directive> directives, bool lines_are_sure, HeaderFacts& facts) {
  std::vector<std::size_t> groups;  // the first line of each open branch
  std::size_t once_depth = 0;       // of the branch with the pragma, while it is open
  for (const Directive& directive : directives) {
    if (opens_condition(directive)) {
      groups.push_back(directive.line);
    } else if ((is_alternative(directive) || directive.name == "endif") && !groups.empty()) {
      if (once_depth == groups.size()) {
        if (lines_are_sure) facts.once_before_line = directive.line;
        return;
      }
      groups.pop_back();
      if (is_alternative(directive)) groups.push_back(directive.line);
    } else if (is_pragma_once(directive) && once_depth == 0) {
      facts.repeat = groups.empty() && lines_are_sure ? Repeat::once : Repeat::maybe_once;
      if (groups.empty()) return;
      facts.once_after_line = groups.back();
      once_depth = groups.size();
    }
  }
}

// As in _Pragma("once"), and in a macro's argument that becomes that.
bool hides_once(std::string_view text) { return contains(text, "\"once\"") || contains(text, "(once)"); }

}  // namespace

HeaderFacts find_facts(std::string_view text) {
  HeaderFacts facts;
  const std::vector<Directive> directives = find_directives(text);
  bool lines_are_sure = !has_bare_carriage_return(text);
  if (!lines_are_sure) facts.unsavable = "a carriage return without a line feed";
  for (const Directive& directive : directives) {
    const std::string& name = directive.name;
    if (name == "include" || name == "include_next") {
      facts.include_next |= name == "include_next";
      auto header = parse_header_name(directive.operands);
      facts.computed_include |= !header;
      if (header) facts.includes.push_back(std::move(*header));
    } else if (name == "if" || name == "elif") {
      facts.include_next |= contains(directive.operands, "__has_include_next");
      find_header_names(directive.operands, facts.probes);
    } else if (name == "define") {
      find_probes_in_macro(directive.operands, facts.probes_in_macros);
      if (hides_once(directive.operands)) facts.unsavable = "a macro that may expand to #pragma once";
    } else if (name == "line" || (!name.empty() && is_digit(name.front()))) {
      lines_are_sure = false;
    } else if (name == "assert" || name == "unassert") {
      facts.unsavable = '#' + name;
    }
  }
  find_once(directives, lines_are_sure, facts);
  if (facts.repeat == Repeat::open) {
    if (hides_once(text)) {
      facts.repeat = Repeat::maybe_once;
    } else if (!directives.empty() && directives.back().name == "endif") {
      facts.repeat = Repeat::guarded;
    }
  }
  find_stateful_words(text, facts);
  return facts;
}

}  // namespace fatwood::preprocess
