#include "object/ptx_piece.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/digest.h"
#include "base/error.h"
#include "base/text.h"

namespace fatwood::object {
namespace {

constexpr std::string_view inlined_name_prefix = "$L__info_string";

[[noreturn]] void not_understood(std::string_view what) { throw Error(ErrorKind::damaged, std::string(what)); }

const char* end_of(std::string_view piece) { return piece.data() + piece.size(); }

std::string_view text_of(const PtxItem& item) { return {item.tokens.front().data(), end_of(item.tokens.back())}; }

std::string short_digest(std::string_view text) { return digest_of(text).hex().substr(0, 16); }

bool is_numbered(const PtxItem& item) {
  return item.kind == PtxItem::Kind::variable && item.defined && !item.has(".shared") &&
         (item.name.starts_with("$") || item.name.starts_with("__unnamed_") || item.name.starts_with("__const_$"));
}

PtxPart::Kind kind_of(const PtxItem& item) {
  using Kind = PtxPart::Kind;
  if (item.kind == PtxItem::Kind::entry) return Kind::kernel;
  if (item.kind == PtxItem::Kind::function) return item.defined ? Kind::function : Kind::external;
  if (item.has(".shared")) return item.defined ? Kind::shared : Kind::dynamic_shared;
  return is_numbered(item) || item.name.starts_with("__cudart_") ? Kind::constant : Kind::variable;
}

// For a name that is local to a function and numbered through the module, the part before the numbers.
std::string_view stem_of_local(std::string_view token) {
  for (const std::string_view stem :
       {"$L__BB", "$L__tmp", "$L__func_begin", "$L__func_end", "$L_brx_", "__local_depot", "prototype_"}) {
    if (token.starts_with(stem) && token.find_first_not_of("0123456789_", stem.size()) == std::string_view::npos) {
      return stem;
    }
  }
  return {};
}

}  // namespace

PtxCutter::PtxCutter(std::string_view ptx) : ptx_(ptx), items_(read_ptx(ptx)) {
  if (ptx.find(ptx_file_mark) != std::string_view::npos) not_understood("the PTX has a control character");
  for (std::size_t position = items_.size(); position-- > 0;) take_out_shared(position);
  for (std::size_t position = 0; position < items_.size(); ++position) {
    const PtxItem& item = items_[position];
    const std::string_view first = item.tokens.front();
    if (item.name.empty() && first != ".version" && first != ".target" && first != ".address_size") {
      not_understood(fmt::format("the PTX has a statement {}", first));
    }
    if (!item.name.empty() && (item.defined || !positions_.contains(item.name))) positions_[item.name] = position;
  }
  read_debugging_tables();
}

// A shared variable that only one function uses is declared in it. That depends on what else the module has.
void PtxCutter::take_out_shared(std::size_t position) {
  constexpr std::string_view sign = "// demoted variable";
  if (!items_[position].defined || !contains(text_of(items_[position]), sign)) return;
  const std::vector<std::string_view> tokens = std::exchange(items_[position].tokens, {});
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token != ".shared" || !contains({end_of(*(token - 1)), token->data()}, sign)) {
      items_[position].tokens.push_back(*token);
      continue;
    }
    const auto last = std::find(token, tokens.end(), ";");
    const auto name = std::find_if(token, last, is_ptx_name);
    if (last == tokens.end() || name == last) not_understood("a shared variable has no name");
    items_.push_back({PtxItem::Kind::variable, *name, true, {token, last + 1}});
    token = last;
  }
}

void PtxCutter::read_debugging_tables() {
  std::string_view label;
  for (std::string_view rest = ptx_; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    if (line.starts_with("// ") && line.ends_with(" has been demoted")) {
      demoted_[split(line, ' ')[1]] = line.data() - ptx_.data();
    } else if (line.starts_with(".file")) {
      const std::string_view entry = trim(line.substr(5));
      const std::size_t space = entry.find_first_of(" \t");
      files_[entry.substr(0, space)] = trim(entry.substr(std::min(space, entry.size())));
    } else if (line.starts_with(".section") && !line.ends_with(".debug_str") && !contains(line, "{\t}")) {
      not_understood("the PTX has debugging information");
    } else if (line.starts_with(inlined_name_prefix)) {
      label = line.substr(0, line.size() - 1);
    } else if (!label.empty() && line.starts_with(".b8")) {
      std::string_view& bytes = inlined_names_[label];
      bytes = {bytes.empty() ? line.data() : bytes.data(), end_of(line)};
    }
  }
}

std::map<std::string_view, std::string_view> PtxCutter::kernels() const {
  std::map<std::string_view, std::string_view> found;
  for (const PtxItem& item : items_) {
    if (item.kind == PtxItem::Kind::entry && item.defined) found[item.name] = text_of(item);
  }
  return found;
}

// Of what stands between tokens, only line information has a meaning.
void PtxCutter::copy_gap(std::string_view gap, Made& made) const {
  std::string& text = made.part.text;
  if (gap.empty()) return;
  text += contains(gap, "\n") ? '\n' : ' ';
  while (contains(gap, ".loc")) {
    const std::string line = replace_all(trim(take_line(gap)), "\t", " ");
    if (!line.starts_with(".loc ")) continue;
    std::string_view previous;
    for (std::string_view word : split(line, ' ')) {
      if (previous == ".loc" || previous == "inlined_at") {
        const auto file = files_.find(word);
        if (file == files_.end()) not_understood("a line of the PTX is in no file");
        made.notes.push_back({PtxPart::Kind::file, std::string(file->second)});
        text += fmt::format("{0}{1}{0} ", ptx_file_mark, short_digest(file->second));
      } else if (word.starts_with(inlined_name_prefix)) {
        const auto bytes = inlined_names_.find(word.substr(0, word.find(',')));
        if (bytes == inlined_names_.end()) not_understood("an inlined function of the PTX has no name");
        made.notes.push_back({PtxPart::Kind::inlined_name,
                              fmt::format("{}_{}", inlined_name_prefix, short_digest(bytes->second)),
                              std::string(bytes->second)});
        text += made.notes.back().name + ", ";
      } else {
        text.append(word).push_back(' ');
      }
      previous = word;
    }
    text.back() = '\n';
  }
}

const PtxCutter::Made& PtxCutter::make(std::size_t position) {
  if (const auto found = made_.find(position); found != made_.end()) return found->second;
  const PtxItem& item = items_[position];
  Made made{.part = {kind_of(item), std::string(item.name)}};
  PtxPart& part = made.part;
  std::map<std::string_view, std::size_t> locals;
  bool is_call = false;
  for (std::size_t at = 0; at < item.tokens.size(); ++at) {
    const std::string_view token = item.tokens[at];
    if (at > 0) copy_gap({end_of(item.tokens[at - 1]), token.data()}, made);
    is_call = token == "call" || (is_call && token != ";");
    part.has_pointers |= token == ".callprototype" || token == ".calltargets";
    // An instruction such as `add.s32` may have a namesake.
    const bool is_name = is_ptx_name(token) && *end_of(token) != '.';
    const auto global = is_name ? positions_.find(token) : positions_.end();
    if (global == positions_.end()) {
      const std::string_view stem = is_name ? stem_of_local(token) : "";
      part.text += stem.empty() ? token : stem;
      if (!stem.empty()) part.text += std::to_string(locals.emplace(token, locals.size()).first->second);
      continue;
    }
    const PtxItem& other = items_[global->second];
    const bool is_own_name = token.data() == item.name.data();
    if (other.kind == PtxItem::Kind::entry && !is_own_name) not_understood("device code takes a kernel's address");
    part.has_pointers |= other.kind == PtxItem::Kind::function && !is_call && !is_own_name;
    if (global->second != position) made.uses.push_back(global->second);
    if (!is_numbered(other)) {
      part.text += token;
    } else if (global->second == position) {
      part.text += ptx_file_mark;
    } else if (item.kind == PtxItem::Kind::variable && (!token.starts_with("$str") || item.name.starts_with("$str"))) {
      not_understood("a variable points to an object that has no name");
    } else {
      part.text += make(global->second).part.name;
    }
    if (kind_of(other) == PtxPart::Kind::shared && global->second != position &&
        std::ranges::count(part.shared, token) == 0) {
      part.shared.emplace_back(token);
    }
  }
  if (is_numbered(item)) {
    part.name = "$constant_" + short_digest(part.text);
    part.text = replace_all(part.text, {&ptx_file_mark, 1}, part.name);
  }
  return made_.emplace(position, std::move(made)).first->second;
}

PtxPiece PtxCutter::cut_from(const std::vector<std::size_t>& roots) {
  PtxPiece piece;
  for (const PtxItem& item : items_) {
    if (!item.name.empty()) break;
    piece.push_back({PtxPart::Kind::header, std::string(item.tokens[0]), std::string(trim(text_of(item)))});
  }
  // Each part follows those that it uses, in an order that the rest of the module has no say in.
  std::set<std::size_t> seen;
  std::set<std::string> noted;
  std::map<std::size_t, std::size_t> shared;
  std::vector<std::pair<std::size_t, std::size_t>> path;  // positions, and how many of their uses are done
  for (const std::size_t root : roots) {
    if (seen.insert(root).second) path.emplace_back(root, 0);
    while (!path.empty()) {
      const std::size_t position = path.back().first;
      const Made& made = make(position);
      if (path.back().second < made.uses.size()) {
        const std::size_t use = made.uses[path.back().second++];
        if (seen.insert(use).second) path.emplace_back(use, 0);
        continue;
      }
      path.pop_back();
      if (made.part.kind == PtxPart::Kind::shared) {
        const auto comment = demoted_.find(items_[position].name);
        shared[comment != demoted_.end() ? comment->second : text_of(items_[position]).data() - ptx_.data()] = position;
        continue;
      }
      piece.push_back(made.part);
      std::ranges::copy_if(made.notes, std::back_inserter(piece),
                           [&](const PtxPart& note) { return noted.insert(note.name).second; });
    }
  }
  // These are laid out in the order of their declarations.
  for (const auto& [place, position] : shared) piece.push_back(make(position).part);
  return piece;
}

PtxPiece PtxCutter::cut(std::string_view kernel) {
  const auto found = positions_.find(kernel);
  if (found == positions_.end()) not_understood(fmt::format("the PTX lacks {}", kernel));
  return cut_from({found->second});
}

PtxPiece PtxCutter::cut_variables() {
  std::vector<std::size_t> roots;
  for (std::size_t position = 0; position < items_.size(); ++position) {
    const PtxItem& item = items_[position];
    if (item.kind == PtxItem::Kind::variable && kind_of(item) == PtxPart::Kind::variable) roots.push_back(position);
  }
  return cut_from(roots);
}

}  // namespace fatwood::object
