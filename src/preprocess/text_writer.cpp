#include "preprocess/text_writer.h"

namespace fatwood::preprocess {

void TextWriter::mark(const MarkerFile& place, std::size_t line, std::string_view step) {
  text_.append("# ").append(std::to_string(line)).append(" ").append(place.quoted_name);
  text_.append(step).append(place.flags).push_back('\n');
  place_ = place;
  line_ = line;
}

void TextWriter::move_to(const MarkerFile& place, std::size_t line) {
  constexpr std::size_t most_blank_lines = 8;
  if (place != place_ || line < line_ || line - line_ > most_blank_lines) return mark(place, line);
  text_.append(line - line_, '\n');
  line_ = line;
}

void TextWriter::return_to(const MarkerFile& includer, std::size_t line) {
  mark(includer, includer == command_line ? line : line + 1, " 2");
}

void TextWriter::begin(const MarkerFile& source, std::string_view directory_marker) {
  mark(source, 1);
  if (directory_marker.empty()) return;
  text_ += directory_marker;
  mark(source, 1);
}

void TextWriter::write_lines(const Event& event) {
  for (; announced_ < inclusions_.size(); ++announced_) {
    const Inclusion& inclusion = inclusions_[announced_];
    if (announced_ == 0) {
      mark(inclusion.includer, inclusion.line);
    } else {
      move_to(inclusion.includer, inclusion.line);
    }
    mark(inclusion.file, 1, " 1");
  }
  move_to(event.place, event.line);
  text_ += event.text;
  if (!event.text.ends_with('\n')) text_ += '\n';
  line_ += event.line_count;
}

void TextWriter::write_event(const Transcript& transcript, const Event& event) {
  // The source's own macros, and those of the command line, are not part of any header.
  const bool is_macro = event.changes_macro() && event.visit != 0 && event.place != command_line;
  if (event.kind == Event::Kind::text || (is_macro && with_macros_)) {
    write_lines(event);
  } else if (event.kind == Event::Kind::enter) {
    inclusions_.push_back({event.place, event.line, transcript.visits[event.visit].place});
  } else if (event.kind == Event::Kind::leave) {
    if (announced_ == inclusions_.size()) {
      return_to(inclusions_.back().includer, inclusions_.back().line);
      --announced_;
    }
    inclusions_.pop_back();
  }
}

void TextWriter::write(const Transcript& transcript, std::size_t first_event, const std::vector<bool>& cut) {
  for (std::size_t index = first_event; index < transcript.events.size(); ++index) {
    const Event& event = transcript.events[index];
    if (event.kind == Event::Kind::enter && cut[event.visit]) {
      index = transcript.visits[event.visit].leave_event;
    } else {
      write_event(transcript, event);
    }
  }
}

void TextWriter::write_visit(const Transcript& transcript, const Visit& visit) {
  for (std::size_t index = visit.enter_event; index <= visit.leave_event; ++index) {
    write_event(transcript, transcript.events[index]);
  }
}

std::string_view TextWriter::piece() const {
  if (text_.empty()) return {};
  const std::size_t begin = text_.find('\n') + 1;
  return std::string_view(text_).substr(begin, text_.rfind('\n', text_.size() - 2) + 1 - begin);
}

}  // namespace fatwood::preprocess
