#pragma once

#include <optional>
#include <stdexcept>
#include <string>

#include "build/entries.h"
#include "build/sharing/parcel.h"
#include "build/sharing/portable.h"
#include "preprocess/inputs.h"

namespace fatwood {

// A parcel is not what the request would make here. The message names the first difference.
class Misfit : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

[[nodiscard]] bool has_compilers(const Request& request);

// Compares a parcel that has the request's key with this machine. Every method throws Misfit.
//
// Everything that the build read must be here with the same content, at the place to which its root has moved. A
// machine without the compilers is excused those, and the headers and system libraries that come with them.
class Fitting {
 public:
  // Compares all that needs no list of inputs.
  Fitting(const Request& request, const PortableRequest& portable, const Parcel& parcel, const Store& store);

  // Compares the inputs, and returns an entry that says the same of this machine's own files. It saves lists of them
  // if the store can be written.
  [[nodiscard]] Entry finish();

 private:
  struct Places {
    const Root* root = nullptr;  // the innermost that has the path
    std::string expected;
    // How a compiler came to a path is not known. If by an outer root or by none, it would now read one of these.
    std::vector<std::string> others;
  };

  [[nodiscard]] Places places_of(const std::string& path) const;
  void check_compilers() const;
  void check_tool(const Parcel::Tool& tool);
  [[nodiscard]] bool is_same(const Parcel::Tool& tool, const Stamp& here) const;
  void check_list(const Digest& key, const ListedInputs& listed);
  void check_file(const ListedInputs::File& file, const std::string& path, bool required, InputList& here);
  void check_file_names_are_unseen(const std::vector<std::string>& own_files) const;

  const Request& request_;
  const PortableRequest& portable_;
  const Parcel& parcel_;
  const Store& store_;
  bool has_compilers_ = has_compilers(request_);
  FileCache files_;
  Entry entry_;
};

}  // namespace fatwood
