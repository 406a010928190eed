#include "slicer/explain.h"

#include <set>

namespace fatwood::slicer {
namespace {

constexpr std::size_t most_chains = 12;

std::string describe(const Index& index, DeclarationId id) {
  const Declaration& declaration = index.declarations[id];
  const Location where =
      index.text.locate(declaration.name_at == nowhere ? declaration.text.begin : declaration.name_at);
  const std::string_view quoted = where.marker->file;
  const std::string file(quoted.size() < 2 ? quoted : quoted.substr(1, quoted.size() - 2));
  const std::string name = declaration.name == Word::end ? "the declaration" : index.qualified_name(declaration);
  return name + " (" + file + ':' + std::to_string(where.line) + ')';
}

std::string_view verdict(const Declaration& declaration, const Mark& mark) {
  if (mark.need == Need::nothing) return "cut";
  if (declaration.has_body()) return mark.has_body ? "kept with its body" : "kept without its body";
  if (declaration.kind != Kind::class_definition) return "kept";
  return mark.need == Need::mentioned ? "kept as a forward declaration" : "kept";
}

void append_usual(const IndexedView& view, DeclarationId code, std::string& out) {
  out.append("  because ").append(view.marker.why_kept(code).how).append("\n");
}

// Why the code is thought to call a function.
void append_callers(const IndexedView& view, DeclarationId id, std::string& out) {
  for (std::set<DeclarationId> seen; seen.insert(id).second && !view.index.declarations[id].traits.user;) {
    const DeclarationId caller = view.marker.guess().caller_of(id);
    if (caller == none) return;
    if (view.index.is_appended(view.index.declarations[caller])) return append_usual(view, caller, out);
    out.append("  because it may be called from ").append(describe(view.index, caller)).append("\n");
    id = caller;
  }
}

void append_chain(const IndexedView& view, DeclarationId id, std::string& out) {
  for (std::set<DeclarationId> seen; seen.insert(id).second;) {
    const Mark& mark = view.marker[id];
    if (mark.need == Need::called && view.marker.guess().caller_of(id) != none) return append_callers(view, id, out);
    const Cause kept = view.marker.why_kept(id);
    if (kept.by != none && view.index.is_appended(view.index.declarations[kept.by])) {
      return append_usual(view, kept.by, out);
    }
    out.append("  because ").append(kept.how);
    if (kept.by != none) out.append(" ").append(describe(view.index, kept.by));
    out += '\n';
    if (kept.by == none || view.index.declarations[kept.by].traits.user) return;
    id = kept.by;
  }
}

}  // namespace

std::string explain_name(const IndexedView& view, std::string_view name) {
  const Index& index = view.index;
  const std::size_t colons = name.rfind("::");
  const std::string_view last = colons == std::string_view::npos ? name : name.substr(colons + 2);
  const std::string suffix = name.starts_with("::") ? std::string(name) : "::" + std::string(name);
  std::string out;
  std::size_t chains = 0;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    if (declaration.name == Word::end || declaration.is_block() || declaration.kind == Kind::friend_class ||
        index.text.words().spelling(declaration.name) != last ||
        !("::" + index.qualified_name(declaration)).ends_with(suffix)) {
      continue;
    }
    const Mark& mark = view.marker[id];
    out.append(describe(index, id)).append(": ").append(verdict(declaration, mark)).append("\n");
    if (mark.need != Need::nothing && ++chains <= most_chains) append_chain(view, id, out);
  }
  return out;
}

}  // namespace fatwood::slicer
