#include "preprocess/prefix.h"

#include "base/text.h"
#include "preprocess/transcript.h"

namespace fatwood::preprocess {
namespace {

std::int64_t second_of(const FileIdentity& identity) { return identity.modified_ns / 1'000'000'000; }

bool is_stack_pragma(const Layer::MacroLine& line) { return line.text.starts_with("#pragma"); }

std::string_view macro_of(const Layer::MacroLine& line) {
  return is_stack_pragma(line) ? split(line.text, '"').at(1) : Event{.text = line.text}.macro();
}

}  // namespace

void Prefix::add(const Digest& key, Layer layer) {
  // A header that was included before leaves the digest alone, so that openings which differ in repeats share layers.
  const bool inert =
      layer.text == digest_of("") && layer.macros.empty() && layer.files.empty() && layer.counter == counter();
  if (!inert) digest_ = Hasher().add(key).add(layer.inputs.lists.at(0)).add(layer.resolution).add(layer.text).finish();

  const Layer& added = layers_.emplace_back(std::move(layer));
  for (const Layer::File& file : added.files) {
    by_content_.emplace(file.content.low, &file);
    has_once_files_ |= file.repeat == Repeat::once;
  }
  forbidden_.insert(added.forbidden_names.begin(), added.forbidden_names.end());
  pushed_.insert(added.pushed_names.begin(), added.pushed_names.end());
}

std::optional<Prefix::SeenHeader> Prefix::knows(const Header& header) const {
  std::optional<SeenHeader> known;
  for (auto [entry, end] = by_content_.equal_range(header.content.low); entry != end; ++entry) {
    const Layer::File& file = *entry->second;
    if (file.content != header.content) continue;
    const auto identity = files_.identity(file.path);
    if (identity == header.identity) return SeenHeader{.same_file = true, .repeat = file.repeat};
    // GCC takes a copy for the same file if it was written in the same second, as pip may write two that torch has.
    // Clang never does.
    if (is_clang_ || (file.repeat != Repeat::once && file.repeat != Repeat::maybe_once)) continue;
    if (identity && second_of(*identity) != second_of(header.identity)) continue;
    if (!known || known->repeat != Repeat::once) known = {.repeat = identity ? file.repeat : Repeat::maybe_once};
  }
  return known;
}

std::vector<std::string_view> Prefix::popped_names() const {
  std::vector<std::string_view> names;
  for (const Layer& layer : layers_) {
    for (const Layer::MacroLine& line : layer.macros) {
      if (is_stack_pragma(line)) names.push_back(macro_of(line));
    }
  }
  return names;
}

std::string Prefix::restoring_header(std::span<const std::string> also_forbidden) const {
  std::string text = "#pragma GCC system_header\n";
  // GCC flags a token of a system macro only if the one before it was not flagged, and nvcc's front end keeps some
  // errors to itself on flagged lines.
  if (!is_clang_ && ends_in_system_token()) text += ";\n";
  // The poison comes first because it spares the macros that are defined before it.
  const auto forbid = [&](const std::string& name) {
    text += "#undef " + name + "\n#pragma GCC poison " + name + '\n';
  };
  for (const std::string& name : forbidden_) forbid(name);
  for (const std::string& name : also_forbidden) {
    if (!forbidden_.contains(name)) forbid(name);
  }
  for (std::size_t use = 0; use < counter(); ++use) text += "#if __COUNTER__\n#endif\n";

  const std::string* flags = nullptr;
  for (const Layer& layer : layers_) {
    for (const Layer::MacroLine& line : layer.macros) {
      if (forbidden_.contains(macro_of(line))) continue;
      if (flags == nullptr || *flags != line.flags) text += "# 1 \"<saved>\"" + line.flags + '\n';
      flags = &line.flags;
      text += line.text;
    }
  }
  return text;
}

}  // namespace fatwood::preprocess
