#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"

// The steps of a CUDA file whose kernels are in several modules, each with a fat binary of its own.
namespace fatwood {

// A module. The first of a file has its variables, and every kernel that no other has.
struct Shard {
  std::string fatbin;
  std::vector<std::string> kernels;
};

// What in the plan keeps kernels from being compiled apart.
[[nodiscard]] Reason why_no_shards(const UnitPlan& plan);

[[nodiscard]] std::string module_id_of(const UnitPlan& plan);

// The step again, with the prefix before the name of every file that the plan does not give.
[[nodiscard]] Step with_prefix(const UnitPlan& plan, Step step, std::string_view prefix);

// A step, and the text of its first input.
struct Embedding {
  Step step;
  std::string source;
};

// What the host's stub includes, so that it registers its kernels through either embedding.
[[nodiscard]] std::string shard_wrapper(const UnitPlan& plan);
// An object with the fat binaries, which registers each kernel with its own.
[[nodiscard]] Embedding embed_shards(const UnitPlan& plan, std::span<const Shard> shards);
// One with a recipe instead, which it gives to the program when a kernel is first needed.
// The recipe is put in afterwards, so that no edit has the object compiled again.
[[nodiscard]] Embedding embed_recipe(const UnitPlan& plan, const fs::path& program);
[[nodiscard]] std::string with_recipe(std::string_view embedding, std::string_view recipe);

// What a link needs if it has this object.
[[nodiscard]] Arguments link_flags_for_recipe(std::string_view object);

}  // namespace fatwood
