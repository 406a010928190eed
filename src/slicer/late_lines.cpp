#include "slicer/late_lines.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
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
  return begin < number && text.spelling(opener + 1) == "__func__" && text.spelling(opener - 2).ends_with("Error") &&
         text[opener - 3] == Word::scope && text.spelling(opener - 4) == "c10";
}

// The file's name among the arguments before a reported number, if it is sure to become a pointer that is only read.
Position file_before(const Text& text, Position number) {
  Position at = number - (text[number - 1] == Word::comma ? 2 : 7);
  if (text.spelling(at) == "__func__") at -= 2;
  const std::string_view name = text.spelling(at);
  const auto is_plain = [](char letter) { return letter >= ' ' && letter <= '~' && letter != '\\'; };
  const bool is_whole = text[at - 1] == Word::comma && text[at + 1] == Word::comma;
  return is_whole && name.starts_with('"') && name.ends_with('"') && std::ranges::all_of(name, is_plain) ? at : nowhere;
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
    if (text.spelling(at) != std::to_string(text.locate(at).line)) continue;
    // Compilers know what printf does with a string.
    const Position call = text[at - 1] == Word::comma ? open.back() : open.end()[-2];
    const Position file = text.spelling(call - 1).ends_with("printf") ? nowhere : file_before(text, at);
    if (file != nowhere && file > call) found.push_back(file);
    found.push_back(at);
  }
}

}  // namespace

std::vector<Position> reported_places(const Index& index, std::span<const Cut> cuts) {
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

LateLines add_line_table(const Index& index, std::vector<Cut>& cuts) {
  const std::vector<Position> found = reported_places(index, cuts);
  if (found.empty()) return {};
  // Volatile, or the compiler would take the initialiser at its word. The names' section is replaced as a whole.
  const std::string table = fmt::format(
      "__attribute__((used)) static volatile int __fatwood_lines[{}] = {{1}}; "
      "__attribute__((used, section(\"{}\"))) static const char __fatwood_lines_files[8] = {{1}};",
      found.size(), late_files_section);
  std::vector<Cut> more = {{{index.text.all().begin, index.text.all().begin}, table}};
  if (const auto last = std::ranges::find_if(cuts, &Cut::ends_opening); last != cuts.end()) {
    more[0] = {last->tokens, table, true};
  }
  LateLines late;
  std::map<std::string_view, std::uint32_t> offsets;
  for (const Position at : found) {
    const std::string_view token = index.text.spelling(at);
    const bool is_file = token.starts_with('"');
    // Or the length of the name would decide whether a new line follows.
    more.push_back({{at, at + 1},
                    is_file ? fmt::format("::__fatwood_lines_files+::__fatwood_lines[{}]\n", late.numbers.size())
                            : fmt::format("+::__fatwood_lines[{}]", late.numbers.size())});
    if (is_file && offsets.emplace(token, late.files.size()).second) {
      late.files.append(token.substr(1, token.size() - 2)).push_back('\0');
    }
    late.numbers.push_back(is_file ? offsets.at(token) : index.text.locate(at).line);
  }
  add_cuts(cuts, std::move(more));
  return late;
}

}  // namespace fatwood::slicer
