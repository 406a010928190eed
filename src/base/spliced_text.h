#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "base/path.h"

namespace fatwood {

// A long text in one stretch of addresses. A part that a file has, and that begins on a page, is not copied: all texts
// with that part share the file's pages. Only for files that are replaced and never rewritten, as the store's are.
class SplicedText {
 public:
  struct Part {
    std::string_view bytes;
    fs::path file;  // that starts with them, unless it has gone; may be empty
  };

  SplicedText() = default;
  explicit SplicedText(std::span<const Part> parts);
  explicit SplicedText(std::string_view text);

  [[nodiscard]] std::string_view view() const { return {bytes_.get(), size_}; }
  [[nodiscard]] std::size_t shared_bytes() const;

  // With another text from that offset on.
  [[nodiscard]] SplicedText with_end(std::size_t offset, std::string_view end) const;

  // The files' pages no longer count as this process's memory, until they are read again. Others may read meanwhile.
  void release_pages() const;

 private:
  struct Splice {
    std::size_t offset = 0;
    std::size_t size = 0;
    fs::path file;
  };

  // Returns how many of its bytes have their place now.
  std::size_t splice(const Part& part, std::size_t offset);

  std::shared_ptr<char> bytes_;
  std::size_t size_ = 0;
  std::vector<Splice> splices_;
};

}  // namespace fatwood
