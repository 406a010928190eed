#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>

#include "base/digest.h"

namespace fatwood::frontend {

// Some files of this machine with other contents, at the same absolute paths below another root. Links and `..` lead
// to the same files in both trees, so a header is one file however it is reached.
class Mirror {
 public:
  // Adds the folders and links on the way to an existing file, and returns its real path.
  std::filesystem::path add_way_to(const std::filesystem::path& path);
  void set_text(const std::filesystem::path& real_path, std::string text) { texts_[real_path] = std::move(text); }

  [[nodiscard]] bool has_text(const std::filesystem::path& real_path) const { return texts_.contains(real_path); }
  [[nodiscard]] bool empty() const { return texts_.empty(); }

  // Of the names alone. A root that is chosen by it never has a file too many, and outlives edits.
  [[nodiscard]] Digest shape() const;

  // Writes only what differs, each file by rename.
  void write(const std::filesystem::path& root) const;

 private:
  std::set<std::filesystem::path> folders_;
  std::map<std::filesystem::path, std::filesystem::path> links_;
  std::map<std::filesystem::path, std::string> texts_;
};

}  // namespace fatwood::frontend
