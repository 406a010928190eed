#include "frontend/torch/inline_sources.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>
#include <string_view>
#include "base/text.h"

namespace fatwood {
namespace {

using Lines = std::vector<std::string>;

std::string string_literal(std::string_view text) {
  std::string literal = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') {
      literal += {'\\', character};
    } else if (static_cast<unsigned char>(character) < ' ') {
      literal += fmt::format("\\{:03o}", static_cast<int>(character));
    } else {
      literal += character;
    }
  }
  return literal + '"';
}

void append_pieces(Lines& lines, const Lines& pieces) {
  // A piece read from a file may bring that file's mark along, and compilers accept one only at the very start.
  for (const std::string& piece : pieces) lines.emplace_back(without_byte_order_mark(piece));
}

std::string host_text(const InlineSources& sources) {
  Lines lines;
  if (sources.implicit_headers) lines = {"#include <torch/extension.h>"};
  append_pieces(lines, sources.cpp);
  if (sources.functions) {
    lines.emplace_back("PYBIND11_MODULE(TORCH_EXTENSION_NAME, m) {");
    for (const auto& [name, docstring] : *sources.functions) {
      const std::string callable =
          sources.translate_errors ? fmt::format("torch::wrap_pybind_function({})", name) : name;
      lines.push_back(fmt::format("m.def({}, {}, {});", string_literal(name), callable, string_literal(docstring)));
    }
    lines.emplace_back("}");
  }
  return fmt::to_string(fmt::join(lines, "\n"));
}

std::string device_text(const InlineSources& sources) {
  Lines lines;
  if (sources.implicit_headers) lines = {"#include <torch/types.h>", "#include <cuda.h>", "#include <cuda_runtime.h>"};
  append_pieces(lines, sources.cuda);
  return fmt::to_string(fmt::join(lines, "\n"));
}

}  // namespace

std::vector<GeneratedFile> generate_files(const InlineSources& sources, const fs::path& folder) {
  std::vector<GeneratedFile> files = {{folder / "main.cpp", host_text(sources)}};
  if (!sources.cuda.empty()) files.push_back({folder / "cuda.cu", device_text(sources)});
  return files;
}

}  // namespace fatwood
