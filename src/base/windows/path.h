#pragma once

#include <algorithm>
#include <compare>
#include <filesystem>
#include <iterator>
#include <string>
#include <string_view>
#include <system_error>

// Windows's std::filesystem::path is UTF-16, and narrows through a code page that loses letters. This gives the engine
// the same interface in UTF-8. What takes a path and returns none is the standard library's own.
namespace fatwood::fs {

using namespace std::filesystem;  // NOLINT(google-build-using-namespace)

class path {
 public:
  class iterator;

  path() = default;
  path(std::string text) : text_(std::move(text)) {
    std::ranges::replace(text_, '\\', '/');
    system_ = widen(text_);
  }
  path(std::string_view text) : path(std::string(text)) {}
  path(const char* text) : path(std::string(text)) {}
  path(const std::filesystem::path& system) : path(narrow(system.native())) {}

  operator std::string() const { return text_; }
  operator const std::filesystem::path&() const { return system_; }
  [[nodiscard]] const std::string& native() const { return text_; }
  [[nodiscard]] std::string string() const { return text_; }
  [[nodiscard]] std::string generic_string() const { return text_; }
  [[nodiscard]] const char* c_str() const { return text_.c_str(); }
  [[nodiscard]] const std::wstring& wide() const { return system_.native(); }

  [[nodiscard]] bool empty() const { return text_.empty(); }
  void clear() { *this = {}; }
  [[nodiscard]] bool is_absolute() const { return system_.is_absolute(); }
  [[nodiscard]] bool is_relative() const { return system_.is_relative(); }
  [[nodiscard]] bool has_root_path() const { return system_.has_root_path(); }
  [[nodiscard]] bool has_relative_path() const { return system_.has_relative_path(); }
  [[nodiscard]] bool has_parent_path() const { return system_.has_parent_path(); }
  [[nodiscard]] bool has_filename() const { return system_.has_filename(); }
  [[nodiscard]] path root_path() const { return system_.root_path(); }
  [[nodiscard]] path relative_path() const { return system_.relative_path(); }
  [[nodiscard]] path parent_path() const { return system_.parent_path(); }
  [[nodiscard]] path filename() const { return system_.filename(); }
  [[nodiscard]] path stem() const { return system_.stem(); }
  [[nodiscard]] path extension() const { return system_.extension(); }
  [[nodiscard]] path lexically_normal() const { return system_.lexically_normal(); }
  [[nodiscard]] path lexically_relative(const path& base) const { return system_.lexically_relative(base.system_); }
  path& replace_extension(const path& suffix = {}) { return *this = system_.replace_extension(suffix.system_); }

  [[nodiscard]] iterator begin() const;
  [[nodiscard]] iterator end() const;

  path& operator/=(const path& right) { return *this = *this / right; }
  path& operator+=(const path& right) { return *this = text_ + right.text_; }
  friend path operator/(const path& left, const path& right) { return left.system_ / right.system_; }
  friend bool operator==(const path& left, const path& right) { return left.system_ == right.system_; }
  friend std::strong_ordering operator<=>(const path& left, const path& right) {
    return left.system_ <=> right.system_;
  }

  // Bytes that are not UTF-8 become the replacement character.
  [[nodiscard]] static std::wstring widen(std::string_view text);
  [[nodiscard]] static std::string narrow(std::wstring_view text);

 private:
  std::string text_;
  std::filesystem::path system_;
};

class path::iterator {
 public:
  using value_type = path;
  using difference_type = std::ptrdiff_t;

  iterator() = default;
  explicit iterator(std::filesystem::path::iterator at) : at_(at) {}

  path operator*() const { return *at_; }
  iterator& operator++() { return ++at_, *this; }
  iterator operator++(int) { return iterator(at_++); }
  friend bool operator==(const iterator&, const iterator&) = default;

 private:
  std::filesystem::path::iterator at_;
};

inline path::iterator path::begin() const { return iterator(system_.begin()); }
inline path::iterator path::end() const { return iterator(system_.end()); }

// Each of these takes a std::error_code or does not.
inline path absolute(const path& of, auto&... error) { return std::filesystem::absolute(of, error...); }
inline path canonical(const path& of, auto&... error) { return std::filesystem::canonical(of, error...); }
inline path weakly_canonical(const path& of, auto&... error) { return std::filesystem::weakly_canonical(of, error...); }
inline path current_path() { return std::filesystem::current_path(); }
inline path temp_directory_path() { return std::filesystem::temp_directory_path(); }

struct directory_entry : std::filesystem::directory_entry {
  [[nodiscard]] fs::path path() const { return std::filesystem::directory_entry::path(); }
};

template <typename Standard>
class folder_iterator : public Standard {
 public:
  using Standard::Standard;

  const directory_entry& operator*() { return entry_ = {Standard::operator*()}; }
  const directory_entry* operator->() { return &**this; }
  friend folder_iterator begin(folder_iterator first) { return first; }
  friend folder_iterator end(const folder_iterator&) { return {}; }

 private:
  directory_entry entry_;
};

using directory_iterator = folder_iterator<std::filesystem::directory_iterator>;
using recursive_directory_iterator = folder_iterator<std::filesystem::recursive_directory_iterator>;

}  // namespace fatwood::fs
