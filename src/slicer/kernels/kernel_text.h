#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace fatwood::slicer {

// A kernel as it is written. A template is one definition of many kernels.
struct KernelDefinition {
  std::string name;  // qualified
  bool is_users_template = false;
  // Whether its body means the same in a block of its own. One that declares a parameter's name again does not.
  bool can_nest = true;

  std::string before;   // the text since the last body, through the opening brace
  std::string opening;  // a line marker and the space that put the body where it was
  std::string body;     // without its braces
  std::string pragmas;  // those of the body that last beyond it
  std::string closing;  // as `opening`, for the closing brace
};

// A view's sliced text, taken apart at the bodies of its kernels.
struct KernelText {
  std::vector<KernelDefinition> definitions;
  std::string rest;
};

}  // namespace fatwood::slicer
