#include "remote/remote.h"

#include <algorithm>

#include "base/binary.h"
#include "remote/action_result.h"
#include "remote/entry.h"

namespace fatwood {
namespace {

constexpr std::size_t longest_list = 16;
constexpr std::uint64_t most_list_bytes = std::uint64_t{16} << 20;
// Every reader gets the whole list, so older entries stay only within this.
constexpr std::size_t usual_list_bytes = std::size_t{1} << 20;

std::string list_name(std::string_view topic) { return "ac/" + BlobId::to(topic).sha256; }

}  // namespace

Remote::Remote(const RemoteAddress& address)
    : transport_(address.is_s3()    ? make_s3_transport(address)
                 : address.is_url() ? make_http_transport(address)
                                    : make_folder_transport(address)) {}

std::optional<std::string> Remote::get(const BlobId& file, const Cancellation& cancellation) {
  auto bytes = transport_->get("cas/" + file.sha256, file.size, cancellation);
  if (bytes && BlobId::to(*bytes) != file) throw Error(ErrorKind::damaged, "a file does not match its SHA-256");
  return bytes;
}

void Remote::put(const BlobId& file, std::string_view bytes, const Cancellation& cancellation) {
  transport_->put("cas/" + file.sha256, bytes, cancellation);
}

std::string Remote::get_list(std::string_view topic, const Cancellation& cancellation) {
  return transport_->get(list_name(topic), most_list_bytes, cancellation).value_or("");
}

std::vector<std::string> Remote::list(std::string_view topic, const Cancellation& cancellation) {
  const std::string bytes = get_list(topic, cancellation);
  std::vector<std::string> entries;
  for (BinaryReader reader(output_of_action_result(bytes)); !reader.at_end() && entries.size() < longest_list;) {
    entries.emplace_back(reader.text());
  }
  return entries;
}

void Remote::add_to_list(std::string_view topic, std::string_view sealed, const Cancellation& cancellation) {
  BinaryWriter writer;
  writer.text(sealed);
  try {
    std::size_t count = 1;
    for (const std::string& other : list(topic, cancellation)) {
      if (variant_of(other) == variant_of(sealed)) continue;
      if (++count > longest_list || writer.bytes().size() + other.size() > usual_list_bytes) break;
      writer.text(other);
    }
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::damaged) throw;
  }
  transport_->put(list_name(topic), action_result_with_output(writer.bytes()), cancellation);
}

std::vector<BlobId> Remote::list_files(std::string_view topic, const Cancellation& cancellation) {
  std::vector<BlobId> files = files_of_action_result(get_list(topic, cancellation));
  files.resize(std::min(files.size(), longest_list));
  return files;
}

}  // namespace fatwood
