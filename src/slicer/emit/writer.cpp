#include "slicer/emit/writer.h"

#include <algorithm>
#include <array>
#include <utility>

namespace fatwood::slicer {
namespace {

constexpr std::uint32_t longest_blank_run = 8;
// Padding costs a byte per column for every cut, which on one huge line would be quadratic.
constexpr std::uint32_t widest_padding = 256;

constexpr LineMarker own_file{.file = "\"<fatwood>\"", .flags = " 3"};

// Pragmas that a matching pop undoes.
struct Family {
  std::string_view push;
  std::string_view pop;
  std::string_view member;
};
constexpr std::array<Family, 3> families{{
    {"#pragma GCC push_options", "#pragma GCC pop_options", "#pragma GCC target"},
    {"#pragma GCC diagnostic push", "#pragma GCC diagnostic pop", "#pragma GCC diagnostic ignored"},
    {"#pragma GCC visibility push", "#pragma GCC visibility pop", "#pragma GCC visibility push"},
}};

// Adds a directive to those between two kept tokens. A push and pop around nothing cancel out: each `#pragma GCC
// target` costs the compiler milliseconds, and the intrinsics headers have a hundred.
void add_between(std::vector<const Directive*>& between, const Directive& directive) {
  for (const Family& family : families) {
    if (!directive.line.starts_with(family.pop)) continue;
    auto last = between.rbegin();
    while (last != between.rend() && (*last)->line.starts_with(family.member) &&
           !(*last)->line.starts_with(family.push)) {
      ++last;
    }
    if (last != between.rend() && (*last)->line.starts_with(family.push)) {
      between.erase(std::prev(last.base()), between.end());
      return;
    }
  }
  between.push_back(&directive);
}

class Writer {
 public:
  Writer(const Text& text, bool only_opening) : text_(text), only_opening_(only_opening) {}

  std::string run(std::span<const Cut> cuts) {
    copy_opening();
    Position kept_from = text_.all().begin;
    for (const Cut& cut : cuts) {
      if (cut.tokens.begin > text_.all().end) break;
      write_tokens({kept_from, cut.tokens.begin});
      cut.ends_opening ? end_opening(cut) : write_replacement(cut);
      if (cut.ends_opening && only_opening_) return std::move(out_);
      kept_from = cut.tokens.end;
    }
    write_tokens({kept_from, text_.all().end});
    write_directives(text_.all().end);
    if (text_.markers().size() > 1) move_to({&text_.markers().back(), text_.markers().back().line, 0});
    end_line();
    return std::move(out_);
  }

 private:
  // The first marker names the main file, and under -g the second names the working directory.
  void copy_opening() {
    const std::span<const LineMarker> markers = text_.markers();
    here_ = {&markers.front(), 1, 0};
    for (std::size_t i = 1; i < markers.size() && i <= 2; ++i) {
      if (markers[i].first_token > 1 || markers[i].inclusion != 0 || (i == 2 && !markers[i].file.ends_with("//\"")))
        break;
      write_marker(markers[i], markers[i].line, "");
    }
  }

  void end_line() {
    if (out_.empty() || out_.back() == '\n') return;
    out_ += '\n';
    ++here_.line;
    here_.column = 0;
  }

  void write_marker(const LineMarker& marker, std::uint32_t line, std::string_view movement) {
    end_line();
    const bool is_nameless = only_opening_ && marker.inclusion == 0;
    out_.append("# ")
        .append(std::to_string(is_nameless ? 1 : line))
        .append(" ")
        .append(is_nameless ? own_file.file : marker.file)
        .append(movement)
        .append(marker.flags);
    out_ += '\n';
    here_ = {&marker, line, 0};
  }

  void move_to_inclusion(std::uint32_t target) {
    const std::vector<Inclusion>& inclusions = text_.inclusions();
    std::vector<std::uint32_t> to_enter;
    while (target != here_.marker->inclusion) {
      const Inclusion& current = inclusions[here_.marker->inclusion];
      if (inclusions[target].depth > current.depth) {
        to_enter.push_back(std::exchange(target, inclusions[target].parent));
      } else {
        write_marker(text_.markers()[current.entry - 1], current.line_in_parent + 1, " 2");
      }
    }
    for (; !to_enter.empty(); to_enter.pop_back()) {
      const Inclusion& inclusion = inclusions[to_enter.back()];
      write_marker(text_.markers()[inclusion.entry - 1], inclusion.line_in_parent, "");
      write_marker(text_.markers()[inclusion.entry], 1, " 1");
    }
  }

  void move_to(const Location& target) {
    move_to_inclusion(target.marker->inclusion);
    const bool same_file = target.marker->file == here_.marker->file && target.marker->flags == here_.marker->flags;
    const bool ahead = target.line > here_.line || (target.line == here_.line && target.column >= here_.column);
    if (!same_file || !ahead || target.line - here_.line > longest_blank_run)
      write_marker(*target.marker, target.line, "");
    if (target.line > here_.line) {
      out_.append(target.line - here_.line, '\n');
      here_.column = 0;
    }
    out_.append(std::min(target.column - here_.column, widest_padding), ' ');
    here_ = target;
  }

  // Those since the last kept token. One that belongs to a construct stays only if that construct begins at `next`.
  void write_directives(Position next, bool keeps_next = true) {
    std::vector<const Directive*> between;
    std::vector<const Directive*> macros;
    for (const Directive& directive : text_.directives({written_to_, next + 1})) {
      if (part_ != Part::whole && text_.is_librarys(directive) != (part_ == Part::opening)) continue;
      if (directive.reach == Reach::macro) {
        macros.push_back(&directive);
      } else if (directive.reach != Reach::next_construct || (keeps_next && directive.next_token == next)) {
        add_between(between, directive);
      }
    }
    std::ranges::inplace_merge(between, between.insert(between.end(), macros.begin(), macros.end()));
    for (const Directive* directive : between) {
      end_line();
      Location location = text_.locate(directive->line);
      location.column = 0;
      move_to(location);
      out_ += directive->line;
      end_line();
    }
  }

  void end_opening(const Cut& cut) {
    if (part_ == Part::whole) {
      part_ = Part::opening;
      write_directives(cut.tokens.begin, false);
      part_ = Part::rest;
    }
    move_to_inclusion(0);
    write_marker(own_file, 1, "");
    out_ += cut.replacement;
    end_line();
  }

  void write_replacement(const Cut& cut) {
    if (cut.replacement.empty()) return;
    if (cut.replacement != ";") {
      write_directives(cut.tokens.begin, false);
      written_to_ = cut.tokens.begin + 1;
      move_to(text_.locate(cut.tokens.begin));
    }
    out_ += cut.replacement;
    here_.column += static_cast<std::uint32_t>(cut.replacement.size());
    if (out_.back() == '\n') here_ = {here_.marker, here_.line + 1, 0};
  }

  void write_tokens(Range tokens) {
    if (tokens.empty()) return;
    write_directives(tokens.begin);
    const std::string_view bytes = text_.spelling(tokens);
    move_to(text_.locate(bytes));
    out_ += bytes;
    here_ = text_.locate(bytes.substr(bytes.size()));
    written_to_ = tokens.end;
  }

  // Whose directives are written: all, the libraries' or the user's.
  enum class Part : std::uint8_t { whole, opening, rest };

  const Text& text_;
  bool only_opening_;
  Part part_ = Part::whole;
  std::string out_;
  Location here_;
  Position written_to_ = 0;
};

}  // namespace

std::string write_text(const Text& text, std::span<const Cut> cuts) { return Writer(text, false).run(cuts); }

std::string write_opening(const Text& text, std::span<const Cut> cuts) { return Writer(text, true).run(cuts); }

}  // namespace fatwood::slicer
