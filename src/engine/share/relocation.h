#pragma once

#include <functional>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>

#include "action/action_cache.h"
#include "deps/input_list.h"
#include "engine/cache/request_actions.h"
#include "engine/share/file_names.h"
#include "engine/share/portable.h"
#include "engine/share/shared_build.h"

namespace fatwood {

// A shared build is not what the request would make here. The message names the first difference.
class Mismatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] bool has_compilers(const Request& request);

// How the compilers are installed, and what their wrappers would run.
[[nodiscard]] Digest installation_of(const PortableRequest& portable, const RequestActions& actions);

// Of a result with all that went into it. Nothing if it could not be kept.
[[nodiscard]] std::optional<SharedBuild> shared_build_of(ActionResult result, std::string name,
                                                         const RequestActions& actions,
                                                         const PortableRequest& portable);

// Compares a shared build that has the request's key with this machine. Every method throws Mismatch.
//
// Everything that the build read must be here with the same content, at the place to which its root has moved. A
// machine without the compilers is excused those, and the headers and system libraries that come with them.
class Relocation {
 public:
  // Compares all that needs no list of inputs. `store` has the shared build, and that of `here` is the one to write to.
  Relocation(const Request& request, const RequestActions& actions, const PortableRequest& portable,
             const SharedBuild& shared, const Store& store, const Surroundings& here);

  // Compares the lists, and saves others that say the same of this machine's own files if the store can be written.
  void check_inputs();

  // The product, which must be in the store by now, with this machine's paths in its messages and this machine's
  // inputs.
  [[nodiscard]] ActionResult finish(bool may_compile);

 private:
  struct Places {
    const Root* root = nullptr;  // the innermost that has the path
    std::string_view old_root;
    std::string expected;
    // How a compiler came to a path is not known. If by an outer root or by none, it would now read one of these.
    std::vector<std::string> others;
    std::vector<std::string> by_own_roots;  // of the others
  };

  [[nodiscard]] Places places_of(const std::string& path) const;
  void check_compilers(const RequestActions& actions) const;
  void check_prefix_maps() const;
  void check_layout(const Fingerprint& fingerprint);
  void check_fingerprint(const Fingerprint& fingerprint);
  [[nodiscard]] bool has_same_variable(const Fingerprint& fingerprint, const Fingerprint& here) const;
  void check_list(const Digest& key, const ListedInputs& listed);
  void check_places(const ListedInputs::File& file, InputList& here);
  // Returns whether it is there.
  bool check_file(const ListedInputs::File& file, const std::string& path, bool required, InputList& here);
  [[nodiscard]] ActionResult with_new_temporary_names();
  [[nodiscard]] Digest with_new_folders(const Digest& output, bool may_compile) const;
  void note_moved(const std::string& path);
  // The first of the user's files or flags whose text the test is true of; empty if there is none.
  [[nodiscard]] std::string find_in_own_code(const std::function<bool(std::string_view)>& test) const;

  const Request& request_;
  const PortableRequest& portable_;
  const SharedBuild& build_;
  const Store& store_;
  const Surroundings& here_;
  bool has_compilers_ = has_compilers(request_);
  bool in_same_folders_ = false;
  bool is_reinstalled_ = false;   // only the random names of an installer's folders differ
  bool keeps_old_names_ = false;  // of those folders
  std::string fixed_folder_;      // one that has moved, and whose path is in the code for good
  std::vector<std::string> own_files_;
  std::set<std::string> dead_ends_;  // text by which code could have led to a file, and would not now
  MovedFiles moved_;
  FileCache files_;
  ActionResult result_;
};

}  // namespace fatwood
