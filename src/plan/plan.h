#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/digest.h"
#include "base/path.h"
#include "plan/request.h"

namespace fatwood {

// In a step's arguments this stands for the private folder that the step's files are in when it runs.
inline constexpr std::string_view scratch_mark = "/fatwood-scratch";

[[nodiscard]] std::string in_scratch(std::string_view file);

enum class Role : std::uint8_t {
  separate_host,       // cudafe++: the host view without its device code
  compile_device,      // cicc: a device view to PTX, and the stub that launches its kernels
  assemble_device,     // ptxas, or lld for HIP
  bundle_device,       // fatbinary, or Clang's bundler
  embed_device,        // the fat binary as an object
  compile_host,        // sliced text to an object
  compile_amd_device,  // a device view of HIP to an object
  insert_device,       // HIP's fat binary into the host's object; the engine does that itself
};

struct Step {
  Role role = Role::compile_host;
  std::string name;
  Arguments arguments;
  std::vector<std::string> inputs;   // names in the scratch folder, the main one last
  std::vector<std::string> outputs;  // those of use to a later step
  std::string checked_output;        // a file that is only looked at, to see that the tool did as expected

  Digest tool;  // of the programs that it runs
  // The arguments without those that only say where the sources and the files of other steps are.
  Arguments portable_arguments;
  bool positions_matter = false;  // whether file names and line numbers get into the outputs, as with -g

  // What to expect, if more is known than the role tells.
  double seconds = 0;
  std::uint64_t memory = 0;
  bool is_urgent = false;  // short, and all else waits for it
  bool is_batch = false;   // of some kernels, chosen by the cores that were free

  // If not empty, the tool reads this file alone, which is made of the inputs: the user's files, and then a slice.
  std::string restored_input;
  bool judges_layout = false;  // whether its warnings may depend on the comments and white space of those files
};

// One way in which a preprocessor sees a source: C++ has one, and CUDA and HIP the host's and one per architecture.
struct View {
  std::string name;
  Arguments compiler;
  Arguments flags;   // all but -E, the source and -o
  std::string file;  // the name under which steps read its sliced text

  // Set if the compiler would not read preprocessed text, as nvcc's do. Its step then reads the slice with the user's
  // files put back.
  std::string restored_file;
  Arguments restored_flags;  // for preprocessing that

  [[nodiscard]] std::string users_files() const { return file + ".users"; }
};

// How one source becomes objects. The fast path preprocesses the views, slices them and runs the steps.
struct UnitPlan {
  std::vector<View> views;                         // none if it is not known how the compiler preprocesses
  std::map<std::string, std::string> given_files;  // names and texts of inputs that no step makes
  std::vector<Step> steps;
  std::vector<std::string> objects;
  Environment environment;  // of the views and the steps

  // Folders of the user's that are sliced as libraries are, spelled as in line markers.
  std::vector<std::string> large_libraries;

  Reason why_plain;                   // why there is no fast path; empty if there is one
  bool writes_beside_object = false;  // whether the plain command makes files that the user wants, as coverage does

  bool warnings_may_be_errors = false;  // those of nvcc's front ends
  bool optimises_at_link = false;       // and may then call a virtual function that no object does

  std::string remarks;     // what the compiler's driver says of the flags
  bool repeatable = true;  // false if something that cannot be recorded shapes the plan, such as the GPUs present
  std::vector<fs::path> tools;
  Digest host_fingerprint;
  bool host_is_clang = false;
};

[[nodiscard]] std::vector<Step> steps_of(const UnitPlan& plan, std::initializer_list<Role> roles);

// The position of the view that a step reads. What is made of a view has a prefix before that name.
[[nodiscard]] std::size_t view_of(const Step& step, const UnitPlan& plan);

// For each step, the positions of the steps that make its inputs.
[[nodiscard]] std::vector<std::vector<std::size_t>> prerequisites(const std::vector<Step>& steps);

}  // namespace fatwood
