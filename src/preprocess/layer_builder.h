#pragma once

#include <optional>

#include "preprocess/layer.h"
#include "preprocess/prefix.h"
#include "preprocess/source_text.h"

namespace fatwood::preprocess {

// Preprocesses one header after a prefix, and puts its text and its list of files into the store. Nothing if the
// outcome says nothing about the next time: the compiler stopped early, or a file was changing.
[[nodiscard]] std::optional<Layer> build_layer(const Context& context, const Prefix& prefix,
                                               const OpeningHeader& header);

}  // namespace fatwood::preprocess
