#include "slicer/frame.h"

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "slicer/agreement.h"
#include "slicer/emit/writer.h"
#include "slicer/kernels/lean.h"
#include "slicer/late_lines.h"
#include "slicer/mark/launches.h"
#include "slicer/view.h"

namespace fatwood::slicer {
namespace {

// Whether host code may instantiate a device function through it, and not by way of a kernel.
bool lets_host_instantiate(const Index& index, const Declaration& declaration) {
  const Traits& traits = declaration.traits;
  if (!traits.user || declaration.is_block() || traits.is_kernel) return false;
  if (!traits.on_device) return holds_device_code(index.text, declaration.own_text());
  if (!traits.templated) return false;
  const auto lifts_check = [](const Directive& directive) {
    return contains(directive.line, "nv_exec_check_disable") || contains(directive.line, "hd_warning_disable");
  };
  return comes_with_its_class(index, declaration) ||
         std::ranges::any_of(index.text.directives(declaration.text), lifts_check);
}

class FrameReader {
 public:
  FrameReader(const Index& index, bool has_late_lines) : index_(index), text_(index.text) {
    const bool keeps_templates = std::ranges::any_of(
        index.declarations, [&](const Declaration& any) { return lets_host_instantiate(index, any); });
    for (const Declaration& function : index.declarations) {
      if (keeps_templates && function.traits.templated && !function.traits.is_kernel) continue;
      if (is_users_device_code(index, function)) bodies_.push_back({{function.tail + 1, function.text.end - 1}});
    }
    if (has_late_lines) late_ = reported_places(index, {});
    std::ranges::sort(late_);
  }

  Frame read() {
    const std::string_view bytes = text_.bytes();
    const std::span<const LineMarker> markers = text_.markers();
    const auto is_users = [&](const LineMarker& marker) { return !text_.inclusions()[marker.inclusion].library; };
    for (auto marker = markers.begin(); marker != markers.end();) {
      const auto next = is_users(*marker) ? marker + 1 : std::find_if(marker, markers.end(), is_users);
      const bool is_last = next == markers.end();
      if (is_users(*marker)) {
        add_users({marker->first_token, is_last ? text_.all().end : next->first_token}, marker->inclusion != 0);
      } else {
        // Up to the marker that leads back, as that names the source.
        const std::size_t end = is_last ? bytes.size() : bytes.rfind('\n', next->offset - 2) + 1;
        add_library(*marker, bytes.substr(marker->offset, end - marker->offset));
      }
      marker = next;
    }
    add_directives_before(bytes.substr(bytes.size()), false);
    return {
        .code = digest_of(code_), .places = places_.finish(), .bodies = digest_of(left_out_), .body_tokens = count_};
  }

 private:
  void add_library(const LineMarker& first, std::string_view part) {
    add_directives_before(part, false);
    code_ += Hasher().add(digest_of(part)).add(first.file).add(first.line).add(first.flags).finish().hex();
    while (!directives_.empty() && directives_[0].line.begin() < part.end()) directives_ = directives_.subspan(1);
  }

  void add_users(Range range, bool is_header) {
    for (Position at = range.begin; at < range.end; ++at) {
      const bool is_in_body = !is_kept(bodies_, at);
      const std::string_view spelling = text_.spelling(at);
      add_directives_before(spelling, is_in_body);
      std::string& tokens = is_in_body ? left_out_ : code_;
      if (!std::ranges::binary_search(late_, at)) tokens += spelling;
      // `> >` is not always `>>`, and compilers judge a header otherwise than the source.
      const bool touches = text_[at] == Word::greater && spelling.end() == text_.spelling(at + 1).begin();
      tokens += touches ? '\1' : is_header ? '\t' : ' ';
      count_ += is_in_body ? 1 : 0;
      if (is_in_body) continue;
      const Location place = text_.locate(at);
      places_.add(place.marker->file).add(place.line).add(place.column);
      if (spelling == "__builtin_LINE") code_.append(place.marker->file).append(std::to_string(place.line));
    }
  }

  void add_directives_before(std::string_view piece, bool is_in_body) {
    for (; !directives_.empty() && directives_[0].line.begin() < piece.begin(); directives_ = directives_.subspan(1)) {
      const bool lasts = !is_in_body || directives_[0].reach != Reach::next_construct;
      (lasts ? code_ : left_out_).append(directives_[0].line) += '\n';
    }
  }

  const Index& index_;
  const Text& text_;
  std::span<const Directive> directives_ = text_.directives({0, nowhere});  // that are yet to come
  std::vector<Cut> bodies_;
  std::vector<Position> late_;
  std::string code_;
  std::string left_out_;
  Hasher places_;
  std::size_t count_ = 0;
};

}  // namespace

std::optional<Frame> frame_of(const IndexedViews& views, const Options& options) {
  const Index& host = views.at(0)->index;
  std::vector<std::optional<Frame>> parts(views.size());
  for_each_index(views.size(), 1, [&](std::size_t view) {
    const Index& index = views[view]->index;
    if (view == 0 || agreement_between(host, index).on_kernels) {
      parts[view] = FrameReader(index, options.late_lines).read();
    }
  });
  Frame all;
  for (const std::optional<Frame>& part : parts) {
    if (!part) return std::nullopt;
    for (Digest Frame::*digest : {&Frame::code, &Frame::places, &Frame::bodies}) {
      all.*digest = Hasher().add(all.*digest).add(*part.*digest).finish();
    }
    all.body_tokens = part->body_tokens;
  }
  std::vector<Cut> cuts;
  if (options.late_lines) all.late_lines = add_line_table(host, cuts);
  return all;
}

LeanText lean_text(const IndexedText& view, std::span<const std::string> addresses,
                   std::span<const std::string> variables) {
  const Index& index = view.index;
  std::vector<DeclarationId> roots;
  for (DeclarationId id = 0; id < index.declarations.size(); ++id) {
    const Declaration& declaration = index.declarations[id];
    const Traits& traits = declaration.traits;
    // Device code can use a constant, and cicc must be able to say that it no longer does.
    const bool is_constant =
        declaration.kind == Kind::variable && (traits.is_const || traits.is_constexpr) && !index.is_member(declaration);
    if (traits.user && (is_constant || (traits.is_kernel && declaration.has_body()))) roots.push_back(id);
  }
  const std::vector<Cut> cuts = lean_cuts(index, roots, addresses, variables);
  LeanText lean{write_text(view.text, cuts)};
  for (const Range range : view.text.user_text()) {
    for (Position at = range.begin; at < range.end; ++at) {
      if (is_identifier(view.text[at]) && !is_kept(cuts, at)) lean.cut_names.emplace(view.text.spelling(at));
    }
  }
  return lean;
}

}  // namespace fatwood::slicer
