#include "base/compression.h"

#include <zstd.h>

#include <memory>

#include "base/error.h"

namespace fatwood {

std::string compress(std::string_view bytes) {
  const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(), &ZSTD_freeCCtx);
  if (!context) throw std::bad_alloc();
  ZSTD_CCtx_setParameter(context.get(), ZSTD_c_checksumFlag, 1);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ZSTD_compress2(context.get(), frame.data(), frame.size(), bytes.data(), bytes.size());
  if (ZSTD_isError(size) != 0) throw Error(ErrorKind::system, ZSTD_getErrorName(size));
  return frame.substr(0, size);
}

std::string decompress(std::string_view frame, std::uint64_t most_bytes) {
  // Both of its values for failure are huge.
  const std::uint64_t size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  std::string bytes(size <= most_bytes ? size : 0, '\0');
  if (size > most_bytes || ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size) {
    throw Error(ErrorKind::damaged, "compressed data is malformed");
  }
  return bytes;
}

}  // namespace fatwood
