#include "runtime/sources.h"

#include <string_view>

#include "base/text.h"
#include "runtime_texts.h"

namespace fatwood::runtime {
namespace {

std::string without_own_includes(std::string_view header) {
  std::string text;
  while (!header.empty()) {
    const std::string_view line = take_line(header);
    if (!line.starts_with("#include \"") && !line.starts_with("#pragma once")) text += line;
  }
  return text;
}

}  // namespace

std::string shards_source() { return without_own_includes(modules_text) + without_own_includes(shards_text); }

std::string lazy_source() {
  return without_own_includes(modules_text) + without_own_includes(lazy_text) + without_own_includes(wrappers_text);
}

}  // namespace fatwood::runtime
