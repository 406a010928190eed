#include "engine/report/failure.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "engine/report/messages.h"

namespace fatwood {

std::string_view kind_of_failure(const Error& error) {
  constexpr auto names = std::to_array<std::string_view>({"compile", "link", "memory", "timeout"});
  return error.kind() == ErrorKind::build_failed ? names.at(static_cast<std::size_t>(error.failure())) : "other";
}

std::vector<Fault> faults_of(const Error& error) {
  const std::string_view output = trim(error.what());
  const std::string_view kind = kind_of_failure(error);
  std::vector<Fault> faults;
  for (const Message& message : parse_messages(kind == "compile" ? output : "")) {
    if (!message.is_error()) continue;
    faults.push_back(
        {std::string(message.line() > 0 ? message.file : ""), message.line(), std::string(message.wording())});
  }
  if (!faults.empty()) return faults;
  // Linkers and ptxas name no line of a source.
  const std::vector<std::string_view> lines = split(output, '\n');
  constexpr auto signs =
      std::to_array<std::string_view>({"error", "fatal", "undefined", "multiple definition", "cannot find"});
  const auto telling = std::ranges::find_if(lines, [&](std::string_view line) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(line, sign); });
  });
  if (kind == "memory") return {{.message = std::string(lines.back())}};
  return {{.message = std::string(kind == "other" ? output : telling == lines.end() ? lines.front() : *telling)}};
}

}  // namespace fatwood
