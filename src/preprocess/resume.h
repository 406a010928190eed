#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "preprocess/pass.h"
#include "preprocess/prefix.h"

namespace fatwood::preprocess {

// Text to preprocess as though it came after a prefix.
struct Remainder {
  std::string text;
  std::vector<std::string> forced;      // -include names, which come before the text
  std::vector<HeaderSearch> includes;   // those that the text has
  const HeaderFacts* source = nullptr;  // set if it is the rest of the source; otherwise per-build macros are forbidden
};

struct Resumed {
  std::unique_ptr<Pass> pass;
  Reason why_whole;  // why the result may differ from a whole preprocess

  std::size_t first_event = 0;  // the first after the prefix was restored
  std::size_t first_visit = 0;
  std::vector<bool> cut;  // by visit: a whole preprocess would have skipped it, for a #pragma once in the prefix
};

[[nodiscard]] Resumed resume(const Context& context, const Prefix& prefix, const Remainder& remainder);

}  // namespace fatwood::preprocess
