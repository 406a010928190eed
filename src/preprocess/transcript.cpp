#include "preprocess/transcript.h"

#include <algorithm>
#include <charconv>

#include "base/cpp_text.h"

namespace fatwood::preprocess {
namespace {

struct Marker {
  std::uint32_t line = 0;
  MarkerFile place;
  bool enters = false;
  bool leaves = false;
};

std::optional<Marker> parse_marker(std::string_view line) {
  if (!line.starts_with("# ")) return std::nullopt;
  Marker marker;
  const auto [number_end, error] = std::from_chars(line.data() + 2, line.data() + line.size(), marker.line);
  line.remove_prefix(number_end - line.data());
  const std::size_t name_end = line.rfind('"') + 1;
  if (error != std::errc{} || !line.starts_with(" \"") || name_end < 3) return std::nullopt;
  marker.place.quoted_name = line.substr(1, name_end - 1);
  std::string_view flags = line.substr(name_end);
  flags.remove_suffix(flags.ends_with('\n') ? 1 : 0);
  marker.enters = flags.starts_with(" 1");
  marker.leaves = flags.starts_with(" 2");
  marker.place.flags = flags.substr(marker.enters || marker.leaves ? 2 : 0);
  return marker;
}

bool is_command_line(std::string_view name) {
  return name == "\"<built-in>\"" || name == "\"<command line>\"" || name == command_line.quoted_name;
}

class Reader {
 public:
  explicit Reader(std::string_view output) : output_(output), raw_string_(output.find("R\"")) {}

  std::optional<Transcript> run() {
    const auto first = parse_marker(next_line());
    if (!first) return std::nullopt;
    transcript_.visits.push_back({.place = place_ = first->place});
    transcript_.events.reserve(output_.size() / 64);
    while (at_ < output_.size()) read(next_line());
    transcript_.complete = visit_ == 0;
    while (visit_ != 0) leave();
    transcript_.visits.front().end = transcript_.visits.size();
    return std::move(transcript_);
  }

 private:
  [[nodiscard]] std::size_t line_end(std::size_t from) const {
    return std::min(output_.find('\n', from), output_.size() - 1) + 1;
  }

  // A line, and all those that a raw string in it runs over, since they may look like anything.
  std::string_view next_line() {
    const std::size_t begin = at_;
    at_ = line_end(begin);
    line_count_ = 1;
    if (raw_string_ < at_) {
      for (std::size_t at = begin; at < at_;) {
        at = output_[at] == '"' || output_[at] == '\'' ? skip_literal(output_, at) : at + 1;
        if (at >= at_ && output_[at - 1] != '\n') at_ = line_end(at);
      }
      line_count_ = std::count(output_.begin() + begin, output_.begin() + at_, '\n');
      raw_string_ = output_.find("R\"", at_);
    }
    return output_.substr(begin, at_ - begin);
  }

  void read(std::string_view line) {
    if (line.front() == '#') {
      if (const auto marker = parse_marker(line)) return move_to(*marker, line);
    }
    if (line.starts_with("#define ")) {
      add(Event::Kind::define, line);
    } else if (line.starts_with("#undef ")) {
      add(Event::Kind::undefine, line);
    } else if (line.starts_with("#include") || line.starts_with("#import ") || line.starts_with("#__include_macros ")) {
      transcript_.imports |= line.starts_with("#import ");
      add(Event::Kind::include, line);
    } else if (const std::string_view rest = skip_blanks(line); !rest.empty() && rest != "\n") {
      add(Event::Kind::text, line);
    }
    if (place_ != command_line) line_ += line_count_;
  }

  void add(Event::Kind kind, std::string_view line) {
    std::size_t& first_line = transcript_.visits[visit_].first_output_line;
    if (first_line == 0) first_line = line_;
    if (kind == Event::Kind::text && !transcript_.events.empty()) {
      Event& last = transcript_.events.back();
      if (last.kind == kind && last.text.data() + last.text.size() == line.data()) {
        last.text = {last.text.data(), last.text.size() + line.size()};
        last.line_count += line_count_;
        return;
      }
    }
    transcript_.events.push_back({kind, visit_, line_, line_count_, place_, line});
  }

  void move_to(const Marker& marker, std::string_view line) {
    const bool pseudo = is_command_line(marker.place.quoted_name);
    if (transcript_.events.empty() && marker.place.quoted_name.ends_with("//\"")) {
      transcript_.directory_marker = line;
      return;
    }
    if (marker.enters && !pseudo) enter(marker.place);
    if (marker.leaves && visit_ != 0) leave();
    place_ = pseudo && visit_ == 0 ? command_line : marker.place;
    line_ = place_ == command_line ? 0 : marker.line;
  }

  void enter(const MarkerFile& place) {
    std::vector<Event>& events = transcript_.events;
    const std::uint32_t visit = transcript_.visits.size();
    const bool forced = place_ == command_line;
    if (!forced && (events.empty() || events.back().kind != Event::Kind::include)) {
      transcript_.quoted_visits.push_back(visit);
    }
    transcript_.visits.push_back({.place = place, .forced = forced, .parent = visit_, .enter_event = events.size()});
    events.push_back({.kind = Event::Kind::enter, .visit = visit, .line = line_, .place = place_});
    visit_ = visit;
  }

  void leave() {
    Visit& visit = transcript_.visits[visit_];
    visit.end = transcript_.visits.size();
    visit.leave_event = transcript_.events.size();
    transcript_.events.push_back({.kind = Event::Kind::leave, .visit = visit_});
    visit_ = visit.parent;
  }

  std::string_view output_;
  std::size_t at_ = 0;
  std::size_t raw_string_;  // where the next one may start
  Transcript transcript_;
  std::uint32_t visit_ = 0;
  MarkerFile place_;
  std::uint32_t line_ = 1;
  std::uint32_t line_count_ = 1;
};

}  // namespace

std::string_view Event::macro() const { return leading_word(text.substr(text.find(' ') + 1)); }

std::optional<Transcript> read_transcript(std::string_view output) {
  return output.empty() ? std::nullopt : Reader(output).run();
}

}  // namespace fatwood::preprocess
