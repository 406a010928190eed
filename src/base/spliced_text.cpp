#include "base/spliced_text.h"

#include <algorithm>
#include <array>
#include <new>

#include "base/descriptor.h"
#include "base/system.h"

namespace fatwood {

SplicedText::SplicedText(std::string_view text) : SplicedText(std::array{Part{text}}) {}

SplicedText::SplicedText(std::span<const Part> parts) {
  for (const Part& part : parts) size_ += part.bytes.size();
  if (size_ == 0) return;
  void* memory = map_memory(size_, Pages::when_used);
  bytes_.reset(static_cast<char*>(memory), [size = size_](char* address) { unmap(address, size); });
  std::size_t offset = 0;
  for (const Part& part : parts) {
    const std::size_t done = splice(part, offset);
    std::ranges::copy(part.bytes.substr(done), bytes_.get() + offset + done);
    offset += part.bytes.size();
  }
}

std::size_t SplicedText::splice(const Part& part, std::size_t offset) {
  const std::size_t size = part.bytes.size() - part.bytes.size() % page_size();
  if (on_windows || part.file.empty() || size == 0 || offset % page_size() != 0) return 0;
  const Descriptor file(part.file, Descriptor::Purpose::read);
  if (!file || file.size() < size) return 0;
  if (!map_file_over(bytes_.get() + offset, file, size)) throw std::bad_alloc();
  splices_.push_back({offset, size, part.file});
  return size;
}

std::size_t SplicedText::shared_bytes() const {
  std::size_t sum = 0;
  for (const Splice& splice : splices_) sum += splice.size;
  return sum;
}

SplicedText SplicedText::with_end(std::size_t offset, std::string_view end) const {
  const std::string_view kept = view().substr(0, offset);
  std::vector<Part> parts;
  std::size_t done = 0;
  for (const Splice& splice : splices_) {
    if (splice.offset >= kept.size()) break;
    parts.push_back({kept.substr(done, splice.offset - done)});
    parts.push_back({kept.substr(splice.offset, splice.size), splice.file});
    done = splice.offset + parts.back().bytes.size();
  }
  parts.push_back({kept.substr(done)});
  parts.push_back({end});
  return SplicedText(parts);
}

void SplicedText::release_pages() const {
  for (const Splice& splice : splices_) release_file_pages(bytes_.get() + splice.offset, splice.size);
}

}  // namespace fatwood
