#include <fmt/format.h>

#include <map>

#include "base/text.h"
#include "object/code_graph.h"
#include "object/ptx.h"

namespace fatwood::object {
namespace {

using Positions = std::map<std::string_view, std::size_t>;

// The compiler numbers these through the whole module, so unused code shifts them.
bool is_numbered_global(std::string_view name) {
  return contains(name, "$") || name.starts_with("__unnamed_") || name.starts_with("__T");
}

bool is_numbered_local(std::string_view token, const PtxItem& item) {
  return token.starts_with('$') || token.starts_with("__local_depot") || token.starts_with("prototype_") ||
         (!item.name.empty() && token.starts_with(item.name) && token.substr(item.name.size()).starts_with("_param_"));
}

void fill(CodeGraph::Piece& piece, const PtxItem& item, const Positions& globals) {
  Positions locals;
  for (const std::string_view token : item.tokens) {
    if (!piece.content.empty() && !piece.content.ends_with('\n') && !token.starts_with('.')) piece.content += ' ';
    if (const auto global = globals.find(token); global != globals.end()) {
      if (token != item.name) piece.links.push_back(global->second);
      piece.content += token == item.name ? "<itself>" : "<global>";
    } else if (is_numbered_local(token, item)) {
      piece.content += fmt::format("<local {}>", locals.emplace(token, locals.size()).first->second);
    } else {
      piece.content += token;
    }
    if (token == ";") piece.content += '\n';
  }
}

}  // namespace

CodeGraph graph_of_ptx(std::string_view ptx) {
  const std::vector<PtxItem> items = read_ptx(ptx);
  Positions globals;
  for (std::size_t index = 0; index < items.size(); ++index) {
    const PtxItem& item = items[index];
    if (!item.name.empty() && (item.defined || !globals.contains(item.name))) globals[item.name] = index;
  }

  CodeGraph graph{.pieces = std::vector<CodeGraph::Piece>(items.size()), .is_text = true};
  CodeGraph::Piece header{.name = "the module's header", .is_named = true, .is_root = true};
  for (std::size_t index = 0; index < items.size(); ++index) {
    const PtxItem& item = items[index];
    if (item.name.empty()) fill(header, item, globals);
    if (item.name.empty() || globals[item.name] != index) continue;
    graph.pieces[index] = {.name = std::string(item.name),
                           .is_named = item.kind == PtxItem::Kind::entry || !is_numbered_global(item.name),
                           .is_root = item.kind == PtxItem::Kind::entry,
                           .is_mutable = item.kind == PtxItem::Kind::variable && !item.has("=")};
    fill(graph.pieces[index], item, globals);
  }
  graph.pieces.push_back(std::move(header));
  return graph;
}

}  // namespace fatwood::object
