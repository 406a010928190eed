#include "slicer/late_lines.h"

#include <algorithm>
#include <string>

#include "base/text.h"
#include "slicer/kernels/definitions.h"

namespace fatwood::slicer {
namespace {

// None of these can be called in a constant expression, or takes anything but the number's value.
constexpr std::string_view reporters = "torchCheckFail c10_cuda_check_implementation __assert_fail printf fprintf";

// Whether the number is a whole argument of a reporter, or the line of c10's SourceLocation. `opener` is the innermost
// bracket around it, and `outer` the next.
bool is_reported(const Text& text, Position number, Position opener, Position outer) {
  Position begin = number;
  Position end = number + 1;
  if (opener + 1 == number && text.partner(opener) == end && text[opener - 4] == Word::cast) {
    begin = opener - 4;
    opener = outer;
    ++end;
  }
  if (text[begin - 1] != Word::comma || (text[end] != Word::comma && end != text.partner(opener))) return false;
  if (text[opener] == Word::open_paren) return is_listed(reporters, text.spelling(opener - 1));
  return begin < number && text.spelling(opener + 1) == "__func__" && text.spelling(opener - 2).ends_with("Error");
}

bool is_hosts_alone(const Index& index, const Declaration& function) {
  if (function.traits.is_constexpr || may_run_on_device(index, function)) return false;
  for (Position at = function.tail; at < function.text.end; ++at) {
    if (index.text[at] == Word::class_ || is_device_attribute(index.text, at)) return false;
  }
  return true;
}

void find_line_numbers(const Text& text, Range body, std::vector<Position>& found) {
  std::vector<Position> open;
  for (Position at = body.begin; at < body.end; ++at) {
    if (is_opener(text[at])) open.push_back(at);
    if (is_closer(text[at]) && !open.empty()) open.pop_back();
    if (text[at] != Word::literal || open.size() < 2 || !is_reported(text, at, open.back(), open.end()[-2])) continue;
    if (text.spelling(at) == std::to_string(text.locate(at).line)) found.push_back(at);
  }
}

}  // namespace

std::vector<Position> reported_lines(const Index& index, std::span<const Cut> cuts) {
  std::vector<Position> found;
  const KeptText kept{index, cuts};
  for (const Declaration& function : index.declarations) {
    const bool is_kept = function.traits.user && function.has_body() && kept.has(function.text.end - 1);
    if (is_kept && is_hosts_alone(index, function)) {
      find_line_numbers(index.text, {function.tail, function.text.end}, found);
    }
  }
  return found;
}

std::vector<std::uint32_t> add_line_table(const Index& index, std::vector<Cut>& cuts) {
  const std::vector<Position> found = reported_lines(index, cuts);
  if (found.empty()) return {};
  // Volatile, or the compiler would take the initialiser at its word.
  const std::string table =
      "__attribute__((used)) static volatile int __fatwood_lines[" + std::to_string(found.size()) + "] = {1};";
  std::vector<Cut> more = {{{index.text.all().begin, index.text.all().begin}, table}};
  if (const auto last = std::ranges::find_if(cuts, &Cut::ends_opening); last != cuts.end()) {
    more[0] = {last->tokens, table, true};
  }
  std::vector<std::uint32_t> lines;
  for (const Position at : found) {
    more.push_back({{at, at + 1}, "+::__fatwood_lines[" + std::to_string(lines.size()) + ']'});
    lines.push_back(index.text.locate(at).line);
  }
  add_cuts(cuts, std::move(more));
  return lines;
}

}  // namespace fatwood::slicer
