#include "preprocess/source_text.h"

#include <utility>

#include "base/cpp_text.h"
#include "base/text.h"

namespace fatwood::preprocess {
namespace {

std::optional<HeaderName> included_by(const Directive& directive) {
  return directive.name == "include" ? parse_header_name(directive.operands) : std::nullopt;
}

}  // namespace

SourceText::SourceText(std::string text, const Context& context)
    : text_(std::move(text)),
      context_(context),
      folder_(context.source_folder()),
      directives_(find_directives(text_)),
      facts_(find_facts(text_)),
      bound_to_folder_(find_bond()) {}

std::string SourceText::find_bond() const {
  if (facts_.computed_include) return "the source has an #include of a macro";
  if (facts_.include_next) return "the source has an #include_next";
  if (has_bare_carriage_return(text_)) return "the source has a carriage return without a line feed";
  if (contains(text_, "__TIMESTAMP__")) return "the source uses __TIMESTAMP__";
  for (const auto* probes : {&facts_.probes, &facts_.probes_in_macros}) {
    for (const HeaderName& probe : *probes) {
      if (probe.quoted && context_.resolver.has_file(folder_, probe.name))
        return "the source may test for " + probe.name;
    }
  }
  for (const HeaderName& header : facts_.includes) {
    if (!header.quoted || !context_.resolver.has_file(folder_, header.name)) continue;
    if (folder_.find_first_of("\"\n\r") != std::string::npos) return "#include cannot spell the source's folder";
    // Where that search goes on depends on how the file was found.
    const HeaderPointer file = context_.headers.any_version(join_path(folder_, header.name));
    if (file && file->facts.include_next) return header.name + ", beside the source, has an #include_next";
  }
  return "";
}

std::string SourceText::portable_spelling(const HeaderName& header) const {
  const bool beside = header.quoted && !header.name.starts_with('/') && bound_to_folder_.empty() &&
                      context_.resolver.has_file(folder_, header.name);
  return beside ? '"' + join_path(folder_, header.name) + '"' : header.spelling();
}

std::vector<OpeningHeader> SourceText::opening() const {
  std::vector<OpeningHeader> headers;
  for (const std::string& name : context_.flags.forced)
    headers.push_back({.lookup = context_.forced_lookup(name), .forced = true});
  std::string macros;
  for (std::size_t index = 0; index < directives_.size() && !directives_[index].after_code; ++index) {
    const Directive& directive = directives_[index];
    if (directive.name == "define" || directive.name == "undef") {
      macros += '#' + directive.name + ' ' + directive.operands + '\n';
      continue;
    }
    const auto header = included_by(directive);
    if (!header || header->spelling() != directive.operands || directive.line != directive.last_line) break;
    headers.push_back({.lookup = {.header = *header, .beside = folder_},
                       .macros = std::exchange(macros, ""),
                       .line = "#include " + portable_spelling(*header) + '\n',
                       .line_number = directive.line,
                       .directives_done = index + 1});
  }
  return headers;
}

std::string SourceText::copy_without(std::size_t directives_done) const {
  std::string copy = "#line 1 " + quote_file_name(context_.job.source.native()) + '\n';
  std::size_t copied = text_.size() - without_byte_order_mark(text_).size();
  for (std::size_t index = 0; index < directives_.size(); ++index) {
    const Directive& directive = directives_[index];
    std::string replacement;
    if (index >= directives_done) {
      const auto header = included_by(directive);
      if (!header || portable_spelling(*header) == header->spelling()) continue;
      replacement = "#include " + portable_spelling(*header) + directive.operands.substr(header->spelling().size());
    }
    copy.append(text_, copied, directive.begin - copied).append(replacement);
    copy.append(directive.last_line - directive.line + 1, '\n');
    copied = directive.end;
  }
  return copy.append(text_, copied);
}

std::vector<HeaderSearch> SourceText::includes_after(std::size_t directives_done) const {
  std::vector<HeaderSearch> lookups;
  for (std::size_t index = directives_done; index < directives_.size(); ++index) {
    if (auto header = included_by(directives_[index])) lookups.push_back({std::move(*header), folder_});
  }
  return lookups;
}

}  // namespace fatwood::preprocess
