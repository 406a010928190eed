#include "plan/request.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.h"
#include "base/files.h"

namespace fatwood {

const Arguments& compiler_of(const Request& request, const Source& source) {
  if (source.language == Language::hip) return request.hipcc;
  return source.language == Language::cuda ? request.nvcc : request.cxx;
}

fs::path usual_object(const Request& request, const Source& source) {
  const auto wanted_by = [&](const Source& one) {
    const char* suffix = one.language == Language::cxx ? ".o" : ".cuda.o";
    return one.object.empty() ? request.working_directory / (one.path.stem().native() + suffix) : one.object;
  };
  const fs::path object = wanted_by(source);
  std::size_t number = 1;
  for (const Source& earlier : request.sources) {
    if (&earlier == &source) break;
    number += wanted_by(earlier) == object ? 1 : 0;
  }
  return number == 1 ? object : object.parent_path() / fmt::format("{}-{}.o", object.stem().native(), number);
}

const std::string* generated_text(const Request& request, const Source& source) {
  const auto found = std::ranges::find(request.generated, source.path, &GeneratedFile::path);
  return found == request.generated.end() ? nullptr : &found->text;
}

void require_source(const fs::path& source) {
  const auto identity = identify(source);
  if (!identity) {
    throw Error(
        ErrorKind::missing_file,
        fmt::format("The source {} does not exist. Relative paths start at the current directory.", source.native()));
  }
  if (identity->type != FileType::regular) {
    throw Error(ErrorKind::bad_value, fmt::format("The source {} is not a file. List each file.", source.native()));
  }
}

}  // namespace fatwood
