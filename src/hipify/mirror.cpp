#include "hipify/mirror.h"

#include <system_error>

#include "base/error.h"
#include "base/files.h"

namespace fatwood {

fs::path Mirror::add_way_to(const fs::path& path) {
  fs::path real = "/";
  for (const fs::path& name : path.relative_path()) {
    if (name.empty() || name == ".") continue;
    folders_.insert(real);
    real = name == ".." ? real.parent_path() : real / name;
    if (fs::is_symlink(real)) real = links_[real] = fs::canonical(real);
  }
  folders_.insert(real.parent_path());
  return real;
}

Digest Mirror::shape() const {
  Hasher hasher;
  for (const auto& [link, target] : links_) hasher.add(link.native()).add(target.native());
  for (const auto& [file, text] : texts_) hasher.add(file.native());
  return hasher.finish();
}

void Mirror::write(const fs::path& root) const {
  for (const fs::path& folder : folders_) {
    if (!identify(root / folder.relative_path())) make_folders(root / folder.relative_path());
  }
  for (const auto& [link, target] : links_) {
    const fs::path place = root / link.relative_path();
    std::error_code error;
    if (!fs::is_symlink(place)) fs::create_symlink(target.lexically_relative(link.parent_path()), place, error);
    if (error && error != std::errc::file_exists) throw_system_error(error.value(), "cannot make " + place.native());
  }
  for (const auto& [file, text] : texts_) {
    const fs::path place = root / file.relative_path();
    if (try_read_file(place) != text) write_file_atomically(place, text);
  }
}

}  // namespace fatwood
