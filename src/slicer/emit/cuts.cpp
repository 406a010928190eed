#include "slicer/emit/cuts.h"

#include <algorithm>
#include <set>
#include <utility>

#include "slicer/emit/tags.h"
#include "slicer/index/attributes.h"
#include "slicer/spelling/observers.h"

namespace fatwood::slicer {
namespace {

std::string abi_tag(std::string_view tag) { return " __attribute__((abi_tag(\"" + std::string(tag) + "\"))) "; }

class Cutter {
 public:
  explicit Cutter(const Index& index) : index_(index), text_(index.text) {}

  void cut(Range tokens, std::string replacement = {}) {
    if (replacement.empty() && !cuts.empty() && cuts.back().tokens.end == tokens.begin) {
      cuts.back().tokens.end = tokens.end;
    } else {
      cuts.push_back({tokens, std::move(replacement)});
    }
  }

  // What is left reads as a function of another file, so a call to it is an undefined symbol and not an error.
  void strip_body(const Declaration& function, bool is_virtual, bool is_tagged) {
    // An explicit specialisation must stay declared, or the template would take its place.
    if (function.is_qualified() && !function.traits.specialization) return cut(function.text);
    const Syntax syntax(index_, function);
    // A virtual function stays inline, so that the table of its class is defined where it was.
    std::string addition = is_virtual && !function.traits.is_inline ? " inline " : "";
    if (is_tagged) addition = abi_tag(stripped_tag);
    for (Position at = function.specifiers; at <= function.name_at;) {
      const Position end = syntax.after_attributes(at);
      for (const Attribute& attribute : attributes_in(text_, {at, end})) {
        if (attribute.name == "always_inline") cut(attribute.text);
      }
      at = end;
      if (!addition.empty()) cut({at, at}, std::exchange(addition, {}));
      const bool is_linkage = text_[at] == Word::static_ && !index_.is_member(function);
      if (is_linkage || (text_[at] == Word::inline_ && !is_virtual)) cut({at, at + 1});
      at = text_.step(at);
    }
    cut({function.tail, function.text.end}, ";");
  }

  // It takes a class that is declared nowhere else. If any overload is a template, so is this, for `name<...>` to
  // parse. Only then can a live class convert to anything, so that template's parameter is one that cannot be formed.
  void put_stand_in(const Declaration& function) {
    const IdList& overloads = index_.symbols[function.symbol].declarations;
    const bool is_template = std::any_of(overloads.begin(), overloads.end(),
                                         [&](DeclarationId id) { return index_.declarations[id].traits.templated; });
    const std::string name(text_.words().spelling(function.name));
    const std::string type = "__fatwood_cut_" + std::to_string(++stand_ins_);
    const std::string head = is_template ? " template <class...> struct " + type + "; template <class... __T>" : "";
    const std::string parameter = is_template ? "typename " + type + "<__T...>::type" : "struct " + type + '&';
    const bool is_binary =
        is_operator_name(function.name) && function.most_arguments == 2 && name != "operator++" && name != "operator--";
    cut(function.text, head + " void " + (name == "operatorco_await" ? "operator co_await" : name) + '(' + parameter +
                           (is_binary ? ", int);" : ");"));
  }

  void put_in_shell(const Declaration& constructor) {
    const Position at = Syntax(index_, constructor).after_attributes(constructor.specifiers);
    cut({at, at}, abi_tag(shell_tag));
    const Range rest{part_in_shell(index_, constructor).end, constructor.parameters.end};
    if (!rest.empty()) cut(rest);
    if (constructor.has_body()) cut({constructor.tail, constructor.text.end}, ";");
  }

  // A local class is instantiated with its function, and this member is then emitted even if the function is not.
  void put_probe(const Declaration& function) {
    const Position end = function.text.end - 1;
    cut({end, end},
        " struct __fatwood_probe { __attribute__((used)) static void " + std::string(spelling_probe) + "() {} }; ");
  }

  void have_emitted(const Declaration& function) {
    const Position at = Syntax(index_, function).after_attributes(function.specifiers);
    cut({at, at}, " __attribute__((used)) ");
  }

  std::vector<Cut> cuts;

 private:
  const Index& index_;
  const Text& text_;
  std::size_t stand_ins_ = 0;
};

// Code that is never run may choose an operator that takes a shell. A dead result therefore gives way to a class of the
// same namespace, to look into which is an error even under SFINAE. Its name has the tag, and so shows in an object.
std::vector<Cut> hiding_dead_results(const Index& index, const Marker& marks) {
  std::vector<Cut> cuts;
  std::set<SymbolId> hidden;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    if (marks[id].dead_result == none || marks[id].need != Need::mentioned) continue;
    const Declaration& first = index.declarations[index.symbols[marks[id].dead_result].declarations.front()];
    const std::string suffix = std::string(shell_tag) + "_result";
    if (hidden.insert(marks[id].dead_result).second) {
      cuts.push_back({{first.text.begin, first.text.begin},
                      " template <class __T> struct " + std::string(index.text.spelling(first.name_at)) + suffix +
                          " { struct type { typename __T::none member; }; }; "});
    }
    cuts.push_back({index.declarations[id].type, " ::" + index.qualified_name(first) + suffix + "<void>::type "});
  }
  std::ranges::stable_sort(cuts, {}, [](const Cut& cut) { return cut.tokens.begin; });
  return cuts;
}

}  // namespace

std::vector<Cut> cuts_for(const Index& index, const Marker& marks, const std::vector<bool>& tagged,
                          std::span<const DeclarationId> probed) {
  Cutter cutter(index);
  for (DeclarationId id = 0; id < index.declarations.size();) {
    const Declaration& declaration = index.declarations[id];
    const Mark& mark = marks[id];
    DeclarationId next = declaration.next;
    if (mark.need == Need::nothing || index.is_appended(declaration)) {
      mark.has_stand_in ? cutter.put_stand_in(declaration) : cutter.cut(declaration.text);
    } else if (mark.is_shell && mark.need == Need::mentioned) {
      if (declaration.tail < declaration.brace) cutter.cut({declaration.tail, declaration.brace});
      next = id + 1;
    } else if (declaration.kind == Kind::class_definition && mark.need == Need::mentioned) {
      cutter.cut({declaration.tail, declaration.text.end}, ";");
    } else if (declaration.name == Word::constructor && marks.is_in_shell(declaration)) {
      cutter.put_in_shell(declaration);
    } else if (declaration.has_body() && !mark.has_body) {
      cutter.strip_body(declaration, mark.is_virtual, tagged[id]);
    } else if (std::ranges::binary_search(probed, id)) {
      cutter.put_probe(declaration);
    } else if (marks.is_in_core(id) && mark.has_body) {
      cutter.have_emitted(declaration);
    } else {
      next = id + 1;
    }
    id = next;
  }
  add_cuts(cutter.cuts, hiding_dead_results(index, marks));
  // With one of them in the text, all that is made of it would depend on where the user's lines stand.
  std::vector<Cut> defaults;
  for (const Position at : unused_default_places(index, marks)) defaults.push_back({{at, at + 3}, "{}"});
  add_cuts(cutter.cuts, std::move(defaults));
  return std::move(cutter.cuts);
}

bool is_kept(std::span<const Cut> cuts, Position position) {
  const auto cut = std::ranges::partition_point(cuts, [&](const Cut& one) { return one.tokens.end <= position; });
  return cut == cuts.end() || !cut->tokens.contains(position);
}

void add_cuts(std::vector<Cut>& cuts, std::vector<Cut> more) {
  std::erase_if(more, [&](const Cut& cut) { return !cut.tokens.empty() && !is_kept(cuts, cut.tokens.begin); });
  std::ranges::inplace_merge(cuts, cuts.insert(cuts.end(), more.begin(), more.end()), {},
                             [](const Cut& cut) { return std::pair(cut.tokens.begin, cut.tokens.end); });
}

}  // namespace fatwood::slicer
