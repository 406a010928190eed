#include "preprocess/header_cache.h"

namespace fatwood::preprocess {

HeaderPointer HeaderCache::remembered(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  const auto found = headers_.find(path);
  return found != headers_.end() ? found->second : nullptr;
}

HeaderPointer HeaderCache::any_version(const std::string& path) {
  HeaderPointer header = remembered(path);
  return header ? header : read(path);
}

HeaderPointer HeaderCache::read(const std::string& path, std::string* text) {
  const std::int64_t before_ns = now_ns();
  auto bytes = try_read_file(path);
  const auto identity = identify(path.c_str());
  if (!bytes || !identity) return nullptr;
  auto header = std::make_shared<Header>(Header{.identity = *identity,
                                                .settled = is_settled(*identity, before_ns),
                                                .content = digest_of(*bytes),
                                                .facts = find_facts(*bytes),
                                                .known_since_ns = now_ns()});
  if (text != nullptr) *text = std::move(*bytes);

  const std::scoped_lock lock(mutex_);
  HeaderPointer& last = headers_[path];
  if (last && last->identity == header->identity && last->content == header->content) {
    header->known_since_ns = last->known_since_ns;
  }
  return last = std::move(header);
}

HeaderPointer HeaderCache::version_since(const std::string& path, std::int64_t started_ns) {
  HeaderPointer header = remembered(path);
  if (!header || !header->settled || identify(path.c_str()) != header->identity) header = read(path);
  // A file that is too new for its times to tell must have been seen, the same, before the compiler and after it.
  const bool certain = header && (is_settled(header->identity, started_ns) || header->known_since_ns <= started_ns);
  return certain ? header : nullptr;
}

}  // namespace fatwood::preprocess
