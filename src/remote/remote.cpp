#include "remote/remote.h"

#include <algorithm>

#include "remote/action_result.h"

namespace fatwood {
namespace {

constexpr std::size_t longest_list = 16;
constexpr std::uint64_t most_list_bytes = 65536;

std::string list_name(std::string_view topic) { return "ac/" + BlobId::to(topic).sha256; }

}  // namespace

Remote::Remote(const RemoteAddress& address, const Cancellation& cancellation)
    : transport_(address.is_url() ? make_http_transport(address, cancellation)
                                  : make_folder_transport(address, cancellation)) {}

std::optional<std::string> Remote::get(const BlobId& file) {
  auto bytes = transport_->get("cas/" + file.sha256, file.size);
  if (bytes && BlobId::to(*bytes) != file) throw Error(ErrorKind::damaged, "a file does not match its SHA-256");
  return bytes;
}

void Remote::put(const BlobId& file, std::string_view bytes) { transport_->put("cas/" + file.sha256, bytes); }

std::vector<BlobId> Remote::list(std::string_view topic) {
  std::vector<BlobId> files = decode_action_result(transport_->get(list_name(topic), most_list_bytes).value_or(""));
  files.resize(std::min(files.size(), longest_list));
  return files;
}

void Remote::add_to_list(std::string_view topic, const BlobId& file) {
  std::vector<BlobId> files;
  try {
    files = list(topic);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
  }
  std::erase(files, file);
  files.insert(files.begin(), file);
  files.resize(std::min(files.size(), longest_list));
  transport_->put(list_name(topic), encode_action_result(files));
}

}  // namespace fatwood
