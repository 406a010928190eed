#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "preprocess/directives.h"
#include "preprocess/transcript.h"

namespace fatwood::preprocess {

// Messages about the opening of a source that is in two parts name this file as its includer.
inline constexpr std::string_view opening_includer = "<opening>";

// The message says why. The source must be compiled whole.
class CannotRestore : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Puts the user's files, as they were written, back into sliced text. Compilers judge code by its comments, columns and
// macros, and Clang expands macros in pragmas only while it compiles, so preprocessed text cannot stand for them.
//
// The result is one source that includes nothing. Each #include of a library gives way to what the slice has of it, and
// then to the macros that it defined.
class Restoration {
 public:
  struct Job {
    // Must outlive the restoration, and have the macros of its headers.
    std::string_view sliced;
    // The text of a file, named as in the line markers. Nothing for a library's.
    std::function<std::optional<std::string>(const std::string& name)> users_file;
    std::vector<std::string> predefined;  // macros that may be defined before the source begins
    bool expands_pragmas = false;         // as Clang does
  };

  // Throws CannotRestore.
  explicit Restoration(const Job& job);

  // As they were written, in the order in which they are included.
  [[nodiscard]] std::vector<std::string_view> users_files() const;

  // Makes sure that the text gives the slice's tokens. `preprocess` must give those that the compiler makes of a
  // source. Throws CannotRestore.
  void check(const std::function<std::string(const std::string& source)>& preprocess);

  // These hold once it is checked.
  [[nodiscard]] std::string text() const;
  // The same in two parts: the libraries' tokens that come before any of the user's, with nothing of the source, and
  // all the rest. Nothing if the former spell a predefined macro.
  struct Parts {
    std::string opening;
    std::string rest;
  };
  [[nodiscard]] std::optional<Parts> parts() const;

 private:
  struct UsersFile {
    std::string text;
    std::vector<Directive> directives;
  };
  // How often __COUNTER__ is to be advanced after each #include, for the uses that libraries made of it.
  using Counts = std::map<std::size_t, std::size_t>;
  class Writer;

  void read_users_files(const Job& job, std::size_t visit);
  void refuse_pragmas_with_macros() const;
  [[nodiscard]] bool agrees(std::string_view preprocessed, Counts& counts) const;

  Transcript transcript_;
  std::map<std::size_t, UsersFile> files_;  // by visit
  Counts counts_;
  std::vector<std::string> predefined_;
  std::vector<std::string> users_macros_;  // with those of the command line
};

}  // namespace fatwood::preprocess
