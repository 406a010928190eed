#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "base/digest.h"
#include "base/files.h"
#include "deps/file_cache.h"
#include "preprocess/header_facts.h"

namespace fatwood::preprocess {

// One version of a file.
struct Header {
  FileIdentity identity;
  bool settled = false;  // the identity stands for the content
  Digest content;
  HeaderFacts facts;
  std::int64_t known_since_ns = 0;

  [[nodiscard]] std::optional<FileIdentity> settled_identity() const {
    return settled ? std::optional(identity) : std::nullopt;
  }
};
using HeaderPointer = std::shared_ptr<const Header>;

// Reads each file once for all the views of a build. Any number of threads may use it. A null result means that the
// file cannot be read.
class HeaderCache {
 public:
  // The version that was read last, however long ago.
  [[nodiscard]] HeaderPointer any_version(const std::string& path);
  // The version that is there now, and its text if asked for.
  HeaderPointer read(const std::string& path, std::string* text = nullptr);
  // The version that a compiler started at that moment has read, or null if that is not certain. Once this has been
  // asked, it is certain for any later compiler, unless the file changes again.
  [[nodiscard]] HeaderPointer version_since(const std::string& path, std::int64_t started_ns);

 private:
  HeaderPointer remembered(const std::string& path);

  std::mutex mutex_;
  TextMap<HeaderPointer> headers_;
};

}  // namespace fatwood::preprocess
