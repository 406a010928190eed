#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "preprocess/context.h"
#include "preprocess/directives.h"
#include "preprocess/header_facts.h"

namespace fatwood::preprocess {

// One header of a source's opening: an -include, or an #include that only other such lines and macros come before.
struct OpeningHeader {
  HeaderSearch lookup;
  bool forced = false;
  std::string macros;  // the #define and #undef lines since the header before it
  std::string line;    // an #include that finds it from any folder
  std::size_t line_number = 0;
  std::size_t directives_done = 0;  // how many of the source's directives it and those before it stand for
};

// A source's text, and the means to preprocess it from another folder with the same result.
class SourceText {
 public:
  SourceText(std::string text, const Context& context);

  [[nodiscard]] const HeaderFacts& facts() const { return facts_; }
  // If not empty, why a copy in another folder might not find the same headers.
  [[nodiscard]] const std::string& bound_to_folder() const { return bound_to_folder_; }

  [[nodiscard]] std::vector<OpeningHeader> opening() const;

  // The text under the source's name, with every line in its place, and without its first directives. Unless it is
  // bound to its folder, the headers beside it are named by their whole paths.
  [[nodiscard]] std::string copy_without(std::size_t directives_done) const;
  [[nodiscard]] std::vector<HeaderSearch> includes_after(std::size_t directives_done) const;

 private:
  [[nodiscard]] std::string find_bond() const;
  [[nodiscard]] std::string portable_spelling(const HeaderName& header) const;

  std::string text_;
  const Context& context_;
  std::string folder_;
  std::vector<Directive> directives_;
  HeaderFacts facts_;
  std::string bound_to_folder_;
};

}  // namespace fatwood::preprocess
