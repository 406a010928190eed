#pragma once

#include <set>
#include <string>

namespace fatwood::slicer {

// The names that a compiler's errors turn on. Operators are spelled as in `operator<<`.
struct Complaint {
  std::set<std::string> unknown;     // it found nothing of these names
  std::set<std::string> incomplete;  // one of these is a class without a definition
  std::set<std::string> unmatched;   // one of these may be a function whose overloads it lists or counts
  std::set<std::string> in_library;  // it says these in an error that stands in a library's template
  bool suggests = false;             // whether it offers names that are like an unknown one
};

}  // namespace fatwood::slicer
