#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <unordered_map>

#include "preprocess/header_cache.h"
#include "preprocess/layer.h"

namespace fatwood::preprocess {

// The state of the preprocessor after some layers.
class Prefix {
 public:
  // How the prefix has met a file's content.
  struct SeenHeader {
    bool same_file = false;
    Repeat repeat = Repeat::open;
  };

  // `base` stands for the compiler and its flags.
  Prefix(const Digest& base, bool is_clang, FileCache& files) : digest_(base), is_clang_(is_clang), files_(files) {}

  void add(const Digest& key, Layer layer);

  // Equal for equal states.
  [[nodiscard]] const Digest& digest() const { return digest_; }
  [[nodiscard]] std::size_t counter() const { return layers_.empty() ? 0 : layers_.back().counter; }
  [[nodiscard]] bool ends_in_system_token() const { return !layers_.empty() && layers_.back().ends_in_system_token; }
  [[nodiscard]] bool has_once_files() const { return has_once_files_; }
  [[nodiscard]] bool may_have_pushed(std::string_view macro) const { return pushed_.contains(macro); }
  // The names that the restoring header itself pushes and pops.
  [[nodiscard]] std::vector<std::string_view> popped_names() const;
  [[nodiscard]] std::optional<SeenHeader> knows(const Header& header) const;

  // A header that restores the macros and __COUNTER__. Names whose state is not known are poisoned in it, along with
  // `also_forbidden`, so that a run which depends on one fails.
  [[nodiscard]] std::string restoring_header(std::span<const std::string> also_forbidden) const;

 private:
  Digest digest_;
  bool is_clang_;
  FileCache& files_;
  std::deque<Layer> layers_;
  std::unordered_multimap<std::uint64_t, const Layer::File*> by_content_;
  std::set<std::string, std::less<>> forbidden_;
  std::set<std::string, std::less<>> pushed_;
  bool has_once_files_ = false;
};

}  // namespace fatwood::preprocess
