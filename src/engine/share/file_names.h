#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

// assert and TORCH_CHECK put the paths of sources and headers into a product, which may then be used elsewhere.
namespace fatwood {

// The part of a path that has moved.
struct MovedFolder {
  std::string from;
  std::string to;
  bool own = false;  // it has the user's code

  [[nodiscard]] bool fits() const { return to.size() <= from.size(); }
  // As long as `from`, since code may know the length of a string and where its parts are. It is `to` if that fits,
  // and otherwise makes the path a relative one.
  [[nodiscard]] std::string replacement() const;
};

// By the files' old paths.
using MovedFiles = std::map<std::string, MovedFolder, std::less<>>;

struct FileName {
  std::size_t offset = 0;
  std::string_view path;
  const MovedFolder* folder = nullptr;
};

// Where the constants of an ELF library or program name those files.
[[nodiscard]] std::vector<FileName> find_file_names(std::string_view product, const MovedFiles& files);

// One of the user's that its device code names, which cannot be changed there; empty if there is none.
[[nodiscard]] std::string own_file_in_device_code(std::string_view product, const MovedFiles& files);

}  // namespace fatwood
