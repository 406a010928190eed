#include "engine/unit/spellings.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "action/rules.h"
#include "base/binary.h"
#include "base/system.h"
#include "base/text.h"
#include "engine/unit/views.h"
#include "object/symbols.h"

namespace fatwood {
namespace {

constexpr std::string_view spellings_kind = "spellings";
constexpr std::size_t most_remembered_types = 10'000;

std::vector<std::string> confirmed_types(const Store& store, const Digest& key) {
  const auto record = store.read_record(spellings_kind, key);
  return record ? BinaryReader(*record).texts() : std::vector<std::string>();
}

// Messages quote code too, but as it was written.
bool may_name_function(std::string_view string, std::string_view sliced_text) {
  if (!contains(string, "<") || !contains(string, ">")) return false;
  if (contains(string, " [with ")) return true;
  const bool ends_as_one =
      contains(")>&", string.substr(string.size() - 1)) || string.ends_with(" const") || string.ends_with(" volatile");
  return ends_as_one && !contains(string, ". ") && !contains(string, "\"") &&
         find_text(sliced_text, fmt::format("\"{}\"", string)) == std::string_view::npos;
}

void check_types(std::string_view object, std::string_view sliced_text, const Session& session, const Unit& unit,
                 const slicer::Slice& slice) {
  if (std::ranges::any_of(defined_elf_symbols(object), slicer::Slice::has_probe)) {
    throw DoubtfulSpelling("it instantiates a template that reads __PRETTY_FUNCTION__, which unused code can change");
  }
  const std::vector<std::string_view> strings = elf_strings(object);
  std::vector<std::string_view> functions;
  for (const std::string_view string : std::set(strings.begin(), strings.end())) {
    if (may_name_function(string, sliced_text)) functions.push_back(string);
  }
  // From GCC 15 on, unoptimised code has libstdc++'s assertions. They speak only as undefined behaviour ends the
  // program.
  if (!session.options.verify && find_text(object, "__glibcxx_assert_fail") != std::string_view::npos) {
    std::erase_if(functions, slicer::Slice::is_in_standard_library);
  }
  std::multimap<std::string, std::string> doubts = slice.doubtful_spellings(functions);
  if (doubts.empty()) return;

  Hasher hasher;
  hasher.add(rules_digest()).add(unit.plan.host_fingerprint).add(static_cast<std::uint64_t>(unit.source.language));
  for (const std::string_view piece : slice.library_text()) hasher.add(piece);
  const Digest key = hasher.finish();
  for (const std::string& type : confirmed_types(session.store, key)) doubts.erase(type);
  if (!doubts.empty()) throw DoubtfulSpelling(key, std::move(doubts));
}

// `place` is "file:line:column".
bool is_where_a_type_begins(std::string_view place, const Session& session, const Unit& unit) {
  const std::vector<std::string_view> parts = split(place, ':');
  if (parts.size() < 3) return true;
  const std::uint64_t line = parse_number(parts[parts.size() - 2]).value_or(0);
  const std::uint64_t column = parse_number(parts.back()).value_or(0);
  if (line == 0 || column == 0) return true;
  const std::string file(place.data(), parts[parts.size() - 2].data() - 1);
  if (!is_library_file(file, unit, spelled_roots(session.request, unit.plan))) return true;
  const std::string text = try_read_file(session.request.working_directory / file).value_or("");
  const std::vector<std::string_view> lines = split(text, '\n');
  if (line > lines.size() || column > lines[line - 1].size()) return false;
  const std::string_view there = lines[line - 1].substr(column - 1);
  return there.starts_with('[') || there.starts_with("struct") || there.starts_with("class") ||
         there.starts_with("union") || there.starts_with("enum");
}

void check_columns(std::string_view object, const Session& session, const Unit& unit) {
  std::set<std::string_view> places;
  for (const std::string_view string : elf_strings(object)) {
    for (std::size_t at = string.find(" at "); at != std::string_view::npos; at = string.find(" at ", at + 1)) {
      if (string.rfind('(', at) == std::string_view::npos) continue;
      places.insert(string.substr(at + 4, string.find(')', at) - at - 4));
    }
  }
  for (const std::string_view place : places) {
    if (is_where_a_type_begins(place, session, unit)) continue;
    throw Fallback(fmt::format("it names a type by its column, which preprocessing has moved to {}", place));
  }
}

}  // namespace

DoubtfulSpelling::DoubtfulSpelling(const Digest& key, std::multimap<std::string, std::string> functions_by_type)
    : Fallback(fmt::format("its __PRETTY_FUNCTION__ has {}, which unused code can make GCC spell otherwise",
                           functions_by_type.begin()->first)),
      key_(key),
      functions_by_type_(std::move(functions_by_type)) {}

bool DoubtfulSpelling::turns_on(std::string_view word) const {
  return std::ranges::any_of(functions_by_type_, [&](const auto& doubt) { return contains(doubt.second, word); });
}

void DoubtfulSpelling::learn_from(std::string_view whole_object, const Session& session) const {
  if (functions_by_type_.empty()) return;
  const std::vector<std::string_view> strings = elf_strings(whole_object);
  const std::set<std::string_view> functions(strings.begin(), strings.end());
  const FileLock lock = session.store.lock(key_, session.cancellation);
  std::vector<std::string> types = confirmed_types(session.store, key_);
  for (const auto& [type, function] : functions_by_type_) {
    if (functions.contains(function) && (types.empty() || types.back() != type)) types.push_back(type);
  }
  types.erase(types.begin(), types.end() - std::min(types.size(), most_remembered_types));
  session.store.put_record(spellings_kind, key_, BinaryWriter().texts(types).bytes());
}

void check_spellings(std::string_view object, std::string_view sliced_text, const Session& session, const Unit& unit,
                     const slicer::Slice& slice) {
  if (!slice.why_host_is_whole().empty()) return;
  const auto has = [&](std::string_view word) { return find_text(sliced_text, word) != std::string_view::npos; };
  if (!has("__PRETTY_FUNCTION__") && !has("__builtin_FUNCTION") && !has("__builtin_source_location")) return;
  if (!unit.plan.host_is_clang) return check_types(object, sliced_text, session, unit, slice);
  // nvcc itself compiles preprocessed text.
  if (unit.source.language != Language::cuda) check_columns(object, session, unit);
}

}  // namespace fatwood
