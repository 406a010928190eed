#include "engine/unit/mistakes.h"

#include <algorithm>
#include <array>

#include "base/cpp_text.h"
#include "base/text.h"
#include "engine/report/messages.h"

namespace fatwood {
namespace {

template <std::size_t Size>
bool says_any(std::string_view text, const std::array<std::string_view, Size>& signs) {
  return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(text, sign); });
}

void add_names(std::string_view text, std::set<std::string>& names) {
  while (!text.empty()) {
    std::string name(leading_word(text));
    text.remove_prefix(std::max<std::size_t>(name.size(), 1));
    if (name == "operator") {
      if (text.starts_with(" \"")) text.remove_prefix(2);
      name += text.substr(0, text.find_first_not_of("+-*/%^&|~!=<>"));
    }
    if (!name.empty()) names.insert(std::move(name));
  }
}

// The passages between quotation marks, of whichever kind the compiler and the locale choose.
std::vector<std::string> quotations(std::string_view headline) {
  const std::string plain = replace_all(replace_all(replace_all(headline, "\u2018", "'"), "\u2019", "'"), "\"", "'");
  const std::vector<std::string_view> pieces = split(plain, '\'');
  std::vector<std::string> quoted;
  for (std::size_t index = 1; index < pieces.size(); index += 2) quoted.emplace_back(pieces[index]);
  return quoted;
}

// Empty unless the error is that lookup found nothing.
std::string unknown_name_in(std::string_view headline) {
  constexpr auto first = std::to_array<std::string_view>(
      {" is undefined", " was not declared", " has not been declared", " is not a member of", " does not name a",
       "undeclared identifier", "no member named '", "unknown type name", "no type named", "no template named"});
  const std::vector<std::string> quoted = quotations(headline.substr(0, headline.find("; did you mean")));
  if (quoted.empty()) return {};
  const bool is_last = contains(headline, " has no ");
  if (!is_last && !says_any(headline, first)) return {};
  const std::string& name = is_last ? quoted.back() : quoted.front();
  return name.substr(name.rfind(':') + 1);
}

// Whether the error stands in a template, for arguments that the user's text gave.
bool is_instantiated_by_user(const Message& error, const IsLibrary& is_library) {
  return std::ranges::any_of(split(error.text, '\n'), [&](std::string_view line) {
    std::string_view file;
    if (line.ends_with(" required from here") || line.ends_with(" requested here")) {
      file = file_of_place(line.substr(0, line.find(": ")));
    } else if (const std::size_t place = line.rfind(" at line "); place != std::string_view::npos) {
      file = trim(line.substr(std::min(line.find(" of ", place), line.size() - 4) + 4));
      if (!contains(line.substr(place), " of ")) return false;
    }
    return !file.empty() && !is_library(file);
  });
}

// As when a function is pasted twice. Nothing is added to the user's text, so both definitions are in the whole too.
bool is_users_redefinition(const Message& error, const IsLibrary& is_library) {
  const auto is_librarys_note = [&](std::string_view line) {
    return contains(line, ": note: ") && is_library(file_of_place(line.substr(0, line.find(": note: "))));
  };
  return error.wording().starts_with("redefinition of ") && !is_library(error.file) &&
         contains(error.text, ": note: ") && std::ranges::none_of(split(error.text, '\n'), is_librarys_note);
}

bool may_be_ours(const Message& error, const IsLibrary& is_library) {
  constexpr auto of_stripping = std::to_array<std::string_view>(
      {"[-Werror", "-D: ", "linkage", "redeclar", "redefin", "and later ", "follows non-static", "follows static"});
  // Clang says these without the name that it would suggest another for.
  constexpr auto of_lookup = std::to_array<std::string_view>(
      {"expected class name", "specialization of non-template", "specialization of undeclared template"});
  if (!error.headline.starts_with("error") || error.line() == 0 || error.file.ends_with(".stub.c")) return true;
  // All namesakes of the user's declarations stay, and no cut changes what kind of thing one is.
  if (contains(error.headline, " as different kind of ") && !is_library(error.file)) return false;
  if (is_users_redefinition(error, is_library)) return false;
  if (says_any(error.headline, of_stripping) || says_any(error.headline, of_lookup)) return true;
  if (!is_library(error.file)) return false;
  return !unknown_name_in(error.headline).empty() || !is_instantiated_by_user(error, is_library);
}

}  // namespace

std::optional<slicer::Complaint> read_complaint(std::string_view output, const IsLibrary& is_library) {
  // Each costs a pass over all names, and one mistake can cause any number of errors.
  constexpr std::size_t most_unknown = 16;
  std::vector<Message> errors = parse_messages(output);
  std::erase_if(errors, [](const Message& message) { return !message.is_error(); });
  if (errors.empty() || misses_a_body(output) || may_be_ours(errors[0], is_library)) return std::nullopt;
  slicer::Complaint complaint{.suggests = !errors[0].place.ends_with(')')};
  for (const Message& error : errors) {
    if (std::string name = unknown_name_in(error.headline); !name.empty()) {
      if (complaint.unknown.size() < most_unknown) complaint.unknown.insert(std::move(name));
    } else if (!error.wording().starts_with("expected ")) {
      add_names(error.text, complaint.unmatched);
      if (contains(error.headline, "incomplete")) add_names(error.text, complaint.incomplete);
      if (is_library(error.file)) add_names(error.headline, complaint.in_library);
    }
  }
  return complaint;
}

}  // namespace fatwood
