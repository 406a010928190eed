#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "action/action_cache.h"
#include "base/digest.h"
#include "deps/inputs.h"
#include "preprocess/header_facts.h"
#include "preprocess/search_path.h"
#include "store/store.h"

namespace fatwood::preprocess {

// What including one header did to the preprocessor, on top of the layers before it.
struct Layer {
  struct MacroLine {
    std::string text;   // a #define or #undef
    std::string flags;  // of the file that has it: GCC marks the tokens that come from a system header's macro
  };
  struct File {
    std::string path;
    Digest content;
    Repeat repeat = Repeat::open;
  };

  // The layer holds while these do, and the lookups end where they did.
  Inputs inputs;
  std::vector<HeaderSearch> lookups;
  Digest resolution;

  // If not empty, why the header cannot be saved. That is worth remembering, since finding out costs a run.
  Reason why_unsaved;
  bool needs_whole = false;  // the cause is also one against preprocessing it as part of the rest

  Digest text;  // a blob
  std::vector<MacroLine> macros;
  std::size_t counter = 0;
  bool ends_in_system_token = false;  // the last of all layers so far
  std::vector<File> files;            // those that no earlier layer has entered
  // Compilers do not show push_macro and pop_macro, so the state of these names is not known.
  std::vector<std::string> forbidden_names;  // those that have been defined, and poisoned names
  std::vector<std::string> pushed_names;     // those that never have
  std::vector<std::string> quoted_names_in_macros;
};

void save_layer(const Store& store, const Digest& key, const Layer& layer);
// Nothing if it is absent or damaged.
[[nodiscard]] std::optional<Layer> load_layer(const Store& store, const Digest& key);

// As an action's result, in which it can travel. Its outputs are the layer without its inputs, and its text.
[[nodiscard]] ActionResult result_of_layer(const Store& store, Layer layer);
[[nodiscard]] std::optional<Layer> layer_in(const Store& store, const ActionResult& result);

// A digest of where the lookups end now.
[[nodiscard]] Digest resolve_all(const std::vector<HeaderSearch>& lookups, Resolver& resolver);

}  // namespace fatwood::preprocess
