#pragma once

#include <map>
#include <set>
#include <string>

#include "base/digest.h"
#include "base/path.h"

namespace fatwood {

// Some files of this machine with other contents, at the same absolute paths below another root. Links and `..` lead
// to the same files in both trees, so a header is one file however it is reached.
class Mirror {
 public:
  // Adds the folders and links on the way to an existing file, and returns its real path.
  fs::path add_way_to(const fs::path& path);
  void set_text(const fs::path& real_path, std::string text) { texts_[real_path] = std::move(text); }

  [[nodiscard]] bool has_text(const fs::path& real_path) const { return texts_.contains(real_path); }
  [[nodiscard]] bool empty() const { return texts_.empty(); }

  // Of the names alone. A root that is chosen by it never has a file too many, and outlives edits.
  [[nodiscard]] Digest shape() const;

  // Writes only what differs, each file by rename.
  void write(const fs::path& root) const;

 private:
  std::set<fs::path> folders_;
  std::map<fs::path, fs::path> links_;
  std::map<fs::path, std::string> texts_;
};

}  // namespace fatwood
