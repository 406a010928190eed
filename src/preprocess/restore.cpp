#include "preprocess/restore.h"

#include <algorithm>
#include <cstdint>
#include <set>
#include <unordered_set>

#include "base/cpp_text.h"
#include "base/text.h"
#include "preprocess/text_writer.h"

namespace fatwood::preprocess {
namespace {

// A trial has this word and a number in place of each #include's tokens.
constexpr std::string_view include_mark = "__fatwood_include_";
// A system header, so that no compiler warns of what is done there.
constexpr MarkerFile our_own{.quoted_name = "\"<fatwood>\"", .flags = " 3"};
// Each finds the uses of __COUNTER__ by the libraries before one of the user's.
constexpr int most_trials = 8;
constexpr std::uint64_t most_counts = 1'000'000;

bool is_include(const Directive& directive) {
  return directive.name.starts_with("include") || directive.name == "import";
}

bool makes_system_header(const Directive& directive) {
  return directive.name == "pragma" && directive.operands.ends_with(" system_header");
}

// By how much the number in `ours` falls short of that in `theirs`, if they are otherwise the same word; else 0.
std::uint64_t shortfall(std::string_view ours, std::string_view theirs) {
  std::size_t common = std::ranges::mismatch(ours, theirs).in1 - ours.begin();
  while (common > 0 && is_digit(ours[common - 1])) --common;
  const auto number_in = [&](std::string_view word) {
    word.remove_prefix(common);
    return parse_number(word.substr(0, word.find_first_not_of("0123456789")));
  };
  const auto less = number_in(ours);
  const auto more = number_in(theirs);
  return less && more && *less < *more && *more - *less <= most_counts ? *more - *less : 0;
}

// The file and line that a compiler takes a line of a source for, which #line changes.
class Numbering {
 public:
  explicit Numbering(std::string_view quoted_name) : name_(quoted_name) {}

  void follow(const Directive& directive) {
    depth_ += directive.name.starts_with("if") ? 1 : directive.name == "endif" ? -1 : 0;
    const bool is_marker = parse_number(directive.name).has_value();
    if (directive.name != "line" && !is_marker) return;
    std::string_view rest = directive.operands;
    const auto line = parse_number(is_marker ? directive.name : take_token(rest));
    const std::string_view name = take_token(rest);
    is_lost_ |= depth_ > 0 || !line || (!name.empty() && !name.starts_with('"')) || !trim(rest).empty();
    shift_ = line.value_or(0) - (directive.last_line + 1);
    if (!name.empty()) name_ = name;
  }

  [[nodiscard]] MarkerFile place() const { return {name_}; }
  [[nodiscard]] std::size_t line(std::size_t physical) const { return physical + shift_; }
  // Whether a condition or a macro has a say in it.
  [[nodiscard]] bool is_lost() const { return is_lost_; }

 private:
  std::string_view name_;
  std::size_t shift_ = 0;  // modulo its range
  int depth_ = 0;
  bool is_lost_ = false;
};

}  // namespace

class Restoration::Writer {
 public:
  enum class Purpose : std::uint8_t { trial, compile };

  // The libraries that end before the event `first_event` give only their macros.
  Writer(const Restoration& whole, Purpose purpose, std::size_t first_event = 0)
      : whole_(whole),
        transcript_(whole.transcript_),
        counts_(whole.counts_),
        first_event_(first_event),
        purpose_(purpose),
        defined_(whole.users_macros_.begin(), whole.users_macros_.end()) {}

  std::string run() {
    write_users_file(0, "");
    return std::move(out_);
  }

 private:
  void mark(const MarkerFile& place, std::size_t line, std::string_view step = "") {
    out_.append("# ").append(std::to_string(line)).append(" ").append(place.quoted_name);
    out_.append(step).append(place.flags).push_back('\n');
  }

  [[nodiscard]] const Event& entry_of(std::size_t visit) const {
    return transcript_.events[transcript_.visits[visit].enter_event];
  }

  void write_users_file(std::size_t visit, std::string_view step) {
    const UsersFile& file = whole_.files_.at(visit);
    const MarkerFile place{transcript_.visits[visit].place.quoted_name};
    const std::size_t end = transcript_.visits[visit].end;
    std::size_t child = visit + 1;
    mark(place, 1, step);
    for (; child < end && transcript_.visits[child].forced; child = transcript_.visits[child].end) {
      write_include(child, command_line, 0);
      finish_include();
      mark(place, 1);
    }
    std::size_t copied = file.text.size() - without_byte_order_mark(file.text).size();
    Numbering numbering(place.quoted_name);
    const auto refusal = [&] { return CannotRestore(unquote_file_name(place.quoted_name) + " numbers its own lines"); };
    for (const Directive& directive : file.directives) {
      numbering.follow(directive);
      // In the middle of a source, that pragma would be warned of.
      const bool is_once = visit != 0 && directive.name == "pragma" && directive.operands == "once";
      if (!is_include(directive) && !is_once) continue;
      out_.append(file.text, copied, directive.begin - copied);
      copied = directive.end;
      const std::size_t last_line = numbering.line(directive.last_line);
      const bool enters =
          !is_once && child < end && entry_of(child).line >= numbering.line(directive.line) &&
          entry_of(child).line <= last_line &&
          unquote_file_name(entry_of(child).place.quoted_name) == unquote_file_name(numbering.place().quoted_name);
      if (enters) {
        out_ += '\n';
        write_include(child, numbering.place(), last_line);
        child = transcript_.visits[child].end;
      }
      // Compilers pass a marker by in a group that is skipped, so there the lines must add up by themselves.
      if (finish_include() || enters) {
        if (numbering.is_lost()) throw refusal();
        mark(numbering.place(), last_line + 1);
      } else {
        out_.append(directive.last_line - directive.line, '\n');
      }
    }
    out_.append(file.text, copied);
    // A header's last line may lack its end, or have a backslash there.
    if (visit != 0) out_ += "\n\n";
    if (child < end) throw refusal();
  }

  void write_include(std::size_t visit, const MarkerFile& includer, std::size_t line) {
    if (whole_.files_.contains(visit)) {
      mark(includer, line);
      write_users_file(visit, " 1");
      mark(includer, line + 1, " 2");
      return;
    }
    if (purpose_ == Purpose::compile && transcript_.visits[visit].leave_event >= first_event_)
      write_tokens(transcript_.visits[visit]);
    write_macros(transcript_.visits[visit], includer, line);
  }

  // Returns whether it wrote more than one line.
  bool finish_include() {
    const std::size_t number = includes_++;
    if (purpose_ == Purpose::trial) out_.append(include_mark).append(std::to_string(number));
    out_ += '\n';
    if (!counts_.contains(number)) return false;
    mark(our_own, 1);
    for (std::size_t count = counts_.at(number); count > 0; --count) out_ += "#if __COUNTER__\n#endif\n";
    return true;
  }

  // They are expanded already, so no macro may touch them.
  void write_tokens(const Visit& visit) {
    std::set<std::string_view> clashing;
    for (std::size_t index = visit.enter_event; index < visit.leave_event; ++index) {
      if (transcript_.events[index].kind != Event::Kind::text) continue;
      for (std::string_view rest = transcript_.events[index].text; !rest.empty();) {
        const std::string_view token = take_token(rest);
        if (!leading_word(token).empty() && defined_.contains(token)) clashing.insert(token);
      }
    }
    const auto for_each_clash = [&](std::string_view pragma, bool undefines) {
      mark(our_own, 1);
      for (const std::string_view name : clashing) {
        out_.append("#pragma ").append(pragma).append("(\"").append(name).append("\")\n");
        if (undefines) out_.append("#undef ").append(name).push_back('\n');
      }
    };
    for_each_clash("push_macro", true);
    TextWriter writer(false);
    writer.write_visit(transcript_, visit);
    out_ += writer.take_text();
    for_each_clash("pop_macro", false);
  }

  // Each at its own place, which messages name and which decides whether it is a system header's.
  void write_macros(const Visit& visit, const MarkerFile& includer, std::size_t line) {
    mark(includer, line);
    mark(visit.place, 1, " 1");
    MarkerFile place = visit.place;
    std::size_t next_line = 1;
    for (std::size_t index = visit.enter_event; index < visit.leave_event; ++index) {
      const Event& event = transcript_.events[index];
      if (!event.changes_macro()) continue;
      const bool is_new = defined_.insert(event.macro()).second;
      if (!is_new && event.kind == Event::Kind::define) {
        mark(place = our_own, 1);
        out_.append("#undef ").append(event.macro()).push_back('\n');
      }
      const std::string_view on_entry = transcript_.visits[event.visit].place.flags;
      const MarkerFile own{event.place.quoted_name, on_entry.empty() ? event.place.flags : on_entry};
      if (own != place || event.line != next_line) mark(place = own, event.line);
      out_ += event.text;
      next_line = event.line + event.line_count;
    }
    mark(includer, line + 1, " 2");
  }

  const Restoration& whole_;
  const Transcript& transcript_;
  const Counts& counts_;
  std::size_t first_event_;
  Purpose purpose_;
  std::unordered_set<std::string_view> defined_;  // perhaps, at this point
  std::size_t includes_ = 0;
  std::string out_;
};

Restoration::Restoration(const Job& job) : predefined_(job.predefined), users_macros_(job.predefined) {
  auto transcript = read_transcript(job.sliced);
  if (!transcript) throw CannotRestore("its preprocessed text has no line markers");
  transcript_ = std::move(*transcript);
  read_users_files(job, 0);
  if (!files_.contains(0)) throw CannotRestore("it cannot be read again");
  if (job.expands_pragmas) refuse_pragmas_with_macros();
}

void Restoration::read_users_files(const Job& job, std::size_t visit) {
  const Visit& file = transcript_.visits[visit];
  auto text = file.place.flags.empty() ? job.users_file(unquote_file_name(file.place.quoted_name)) : std::nullopt;
  if (!text) return;
  std::vector<Directive> directives = find_directives(*text);
  if (visit != 0 && std::ranges::any_of(directives, makes_system_header)) return;
  for (const Directive& directive : directives) {
    if (directive.name == "define") users_macros_.emplace_back(leading_word(directive.operands));
  }
  files_[visit] = {std::move(*text), std::move(directives)};
  for (std::size_t child = visit + 1; child < file.end; child = transcript_.visits[child].end) {
    read_users_files(job, child);
  }
}

void Restoration::refuse_pragmas_with_macros() const {
  std::unordered_set<std::string_view> macros(users_macros_.begin(), users_macros_.end());
  for (const Event& event : transcript_.events) {
    if (event.kind == Event::Kind::define) macros.insert(event.macro());
    if (event.kind != Event::Kind::text || files_.contains(event.visit) || !contains(event.text, "#pragma")) continue;
    for (std::string_view lines = event.text; !lines.empty();) {
      std::string_view line = trim(take_line(lines));
      // Those about diagnostics hold only strings, and OpenMP's are expanded by now.
      if (!line.starts_with("#pragma") || contains(line, " diagnostic ") || line.starts_with("#pragma omp ")) continue;
      while (!line.empty()) {
        const std::string_view token = take_token(line);
        if (macros.contains(token)) throw CannotRestore("a library's pragma uses the macro " + std::string(token));
      }
    }
  }
}

std::vector<std::string_view> Restoration::users_files() const {
  std::vector<std::string_view> texts;
  texts.reserve(files_.size());
  for (const auto& [visit, file] : files_) texts.emplace_back(file.text);
  return texts;
}

// False after it has corrected the counts.
bool Restoration::agrees(std::string_view preprocessed, Counts& counts) const {
  std::optional<std::size_t> last_include;
  const auto next_token = [&] {
    for (;;) {
      const std::string_view token = take_token(preprocessed);
      if (!token.starts_with(include_mark)) return token;
      last_include = parse_number(token.substr(include_mark.size()));
    }
  };
  const auto differs = [](const Event& event) {
    return CannotRestore("the macros that " + unquote_file_name(event.place.quoted_name) + " uses cannot be restored");
  };
  for (const Event& event : transcript_.events) {
    if (event.kind != Event::Kind::text || !files_.contains(event.visit)) continue;
    std::string_view rest = event.text;
    for (std::string_view theirs = take_token(rest); !theirs.empty(); theirs = take_token(rest)) {
      const std::string_view ours = next_token();
      if (ours == theirs) continue;
      if (!last_include || shortfall(ours, theirs) == 0) throw differs(event);
      counts[*last_include] += shortfall(ours, theirs);
      return false;
    }
  }
  if (!next_token().empty()) throw differs({.place = transcript_.visits[0].place});
  return true;
}

void Restoration::check(const std::function<std::string(const std::string& source)>& preprocess) {
  for (int trial = 0; trial < most_trials; ++trial) {
    if (agrees(preprocess(Writer(*this, Writer::Purpose::trial).run()), counts_)) return;
  }
  throw CannotRestore("the macros that it uses cannot be restored");
}

std::string Restoration::text() const { return Writer(*this, Writer::Purpose::compile).run(); }

std::optional<Restoration::Parts> Restoration::parts() const {
  std::string opening = "# 1 " + quote_file_name(opening_includer) + "\n# 1 \"<libraries>\" 1\n";
  std::size_t end = 0;
  for (; end < transcript_.events.size(); ++end) {
    const Event& event = transcript_.events[end];
    if (event.kind != Event::Kind::text || trim(event.text).empty()) continue;
    if (files_.contains(event.visit)) break;
    for (std::string_view rest = event.text; !rest.empty();) {
      if (std::ranges::count(predefined_, take_token(rest)) > 0) return std::nullopt;
    }
    opening.append("# ").append(std::to_string(event.line)).append(" ").append(event.place.quoted_name);
    opening.append(event.place.flags).append("\n").append(event.text);
  }
  opening += "\n# 2 " + quote_file_name(opening_includer) + " 2\n";
  return Parts{std::move(opening), Writer(*this, Writer::Purpose::compile, end).run()};
}

}  // namespace fatwood::preprocess
