#include "object/compare.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <map>
#include <memory>
#include <set>

#include "base/system.h"
#include "base/text.h"

namespace fatwood::object {
namespace {

using Piece = CodeGraph::Piece;
using Names = std::map<std::string_view, std::size_t>;

std::string readable(const std::string& name) {
  constexpr std::size_t longest = 300;
  if (!name.starts_with("_Z")) return name;
  return demangle(name).value_or(name).substr(0, longest);
}

Names names_of(const CodeGraph& graph) {
  Names names;
  for (std::size_t index = 0; index < graph.pieces.size(); ++index) {
    if (graph.pieces[index].is_named) names.emplace(graph.pieces[index].name, index);
  }
  return names;
}

std::string_view line_around(std::string_view text, std::size_t offset) {
  constexpr std::size_t longest = 200;
  const std::size_t start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  std::string_view rest = text.substr(std::max(start, offset - std::min(offset, longest / 2)), longest);
  return trim(take_line(rest));
}

// A name that a piece refers to, and the other does not; empty if there is none.
std::string own_link(const CodeGraph& graph, const Piece& piece, const CodeGraph& other_graph, const Piece& other) {
  std::set<std::string_view> others;
  for (const std::size_t link : other.links) others.insert(other_graph.pieces[link].name);
  for (const std::size_t link : piece.links) {
    const std::string& name = graph.pieces[link].name;
    if (!name.starts_with('.') && !others.contains(name)) return readable(name);
  }
  return {};
}

class Comparison {
 public:
  Comparison(const CodeGraph& whole, const CodeGraph& sliced, Tolerance tolerance)
      : whole_(whole), sliced_(sliced), tolerance_(tolerance) {}

  std::vector<std::string> run() {
    const Names in_whole = names_of(whole_);
    const Names in_sliced = names_of(sliced_);
    for (const auto& [name, index] : in_whole) {
      if (const auto other = in_sliced.find(name); other != in_sliced.end()) {
        walk({index, other->second, index});
      } else if (whole_.pieces[index].is_root) {
        found_.push_back(fmt::format("{} is missing from the sliced build", readable(whole_.pieces[index].name)));
      }
    }
    // Even an unused piece of the sliced build must not need a symbol that the whole does without. A spare definition
    // is harmless: whether GCC gives a constructor both of its symbols depends on the order of its uses.
    for (const auto& [name, index] : in_sliced) {
      const Piece& piece = sliced_.pieces[index];
      if (in_whole.contains(name) || (!piece.is_root && !piece.links.empty())) continue;
      if (tolerance_ == Tolerance::added_code && !piece.is_root) continue;
      found_.push_back(fmt::format("{} is only in the sliced build", readable(piece.name)));
    }
    return std::move(found_);
  }

 private:
  struct Pair {
    std::size_t whole = 0;
    std::size_t sliced = 0;
    std::size_t owner = 0;  // the named piece of the whole from which the walk came here
  };

  void walk(const Pair& root) {
    for (std::vector<Pair> waiting = {root}; !waiting.empty();) {
      const Pair pair = waiting.back();
      waiting.pop_back();
      if (!seen_.emplace(pair.whole, pair.sliced).second || is_tolerated(pair)) continue;
      if (const std::string how = difference(pair); !how.empty()) {
        report(pair, how);
        continue;
      }
      const std::vector<std::size_t>& links = whole_.pieces[pair.whole].links;
      for (std::size_t link = 0; link < links.size(); ++link) {
        if (whole_.pieces[links[link]].is_named) continue;
        waiting.push_back({links[link], sliced_.pieces[pair.sliced].links[link], pair.owner});
      }
    }
  }

  [[nodiscard]] bool is_tolerated(const Pair& pair) const {
    const Piece& whole = whole_.pieces[pair.whole];
    const Piece& sliced = sliced_.pieces[pair.sliced];
    if (tolerance_ == Tolerance::none || whole.code_bytes == sliced.code_bytes) return false;
    return whole.code_bytes < sliced.code_bytes ? own_link(whole_, whole, sliced_, sliced).empty()
                                                : own_link(sliced_, sliced, whole_, whole).empty();
  }

  std::string difference(const Pair& pair) {
    const Piece& whole = whole_.pieces[pair.whole];
    const Piece& sliced = sliced_.pieces[pair.sliced];
    if (whole.content != sliced.content || whole.links.size() != sliced.links.size()) return describe(whole, sliced);
    for (std::size_t link = 0; link < whole.links.size(); ++link) {
      const Piece& one = whole_.pieces[whole.links[link]];
      const Piece& other = sliced_.pieces[sliced.links[link]];
      if (one.is_named != other.is_named || (one.is_named && one.name != other.name)) {
        return fmt::format("refers to {} in the whole build, and to {} in the sliced", readable(one.name),
                           readable(other.name));
      }
    }
    if (whole.is_mutable &&
        (!paired_in_whole_.insert(pair.whole).second || !paired_in_sliced_.insert(pair.sliced).second)) {
      return "is one variable in one build, and two in the other";
    }
    return {};
  }

  [[nodiscard]] std::string describe(const Piece& whole, const Piece& sliced) const {
    if (whole.is_named && !whole_.is_text && whole.links.empty() != sliced.links.empty()) {
      return fmt::format("is defined only in the {} build", whole.links.empty() ? "sliced" : "whole");
    }
    const std::size_t offset = std::ranges::mismatch(whole.content, sliced.content).in1 - whole.content.begin();
    std::string text = whole_.is_text
                           ? fmt::format("has `{}` in the whole build, and `{}` in the sliced",
                                         line_around(whole.content, offset), line_around(sliced.content, offset))
                           : fmt::format("differs from byte {:#x} on", offset);
    if (whole.name.starts_with('"')) text = fmt::format("is {} in the sliced build", sliced.name);
    if (const std::string name = own_link(whole_, whole, sliced_, sliced); !name.empty()) {
      text += fmt::format("; only the whole refers to {}", name);
    }
    if (const std::string name = own_link(sliced_, sliced, whole_, whole); !name.empty()) {
      text += fmt::format("; only the sliced refers to {}", name);
    }
    return text;
  }

  void report(const Pair& pair, const std::string& how) {
    const std::string& name = whole_.pieces[pair.whole].name;
    const std::string& owner = whole_.pieces[pair.owner].name;
    found_.push_back(name == owner ? fmt::format("{} {}", readable(name), how)
                                   : fmt::format("{}, reached from {}, {}", readable(name), readable(owner), how));
  }

  const CodeGraph& whole_;
  const CodeGraph& sliced_;
  Tolerance tolerance_;
  std::set<std::pair<std::size_t, std::size_t>> seen_;
  std::set<std::size_t> paired_in_whole_;
  std::set<std::size_t> paired_in_sliced_;
  std::vector<std::string> found_;
};

}  // namespace

std::vector<std::string> differences(const CodeGraph& whole, const CodeGraph& sliced, Tolerance tolerance) {
  return Comparison(whole, sliced, tolerance).run();
}

}  // namespace fatwood::object
