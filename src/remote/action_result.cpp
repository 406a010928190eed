// Protocol buffers write numbers and texts as base/binary.h does, each after a tag. These are the fields in use:
//
//   ActionResult { repeated OutputFile output_files = 2; bytes stdout_raw = 5; }
//   OutputFile   { string path = 1; Digest digest = 2; }
//   Digest       { string hash = 1; int64 size_bytes = 2; }
#include "remote/action_result.h"

#include "base/binary.h"
#include "base/error.h"

namespace fatwood {
namespace {

constexpr std::uint64_t number_type = 0;
constexpr std::uint64_t text_type = 2;
constexpr std::uint64_t output_files = 2 << 3 | text_type;
constexpr std::uint64_t stdout_raw = 5 << 3 | text_type;
constexpr std::uint64_t file_digest = 2 << 3 | text_type;
constexpr std::uint64_t digest_hash = 1 << 3 | text_type;
constexpr std::uint64_t digest_size = 2 << 3 | number_type;

struct Field {
  std::uint64_t number = 0;
  std::string_view text;
};

std::vector<Field> fields_tagged(std::uint64_t wanted, std::string_view message) {
  std::vector<Field> fields;
  for (BinaryReader reader(message); !reader.at_end();) {
    const std::uint64_t tag = reader.number();
    const std::uint64_t type = tag & 7;
    if (type != number_type && type != text_type) throw Error(ErrorKind::damaged, "an index is malformed");
    const Field field = type == number_type ? Field{.number = reader.number()} : Field{.text = reader.text()};
    if (tag == wanted) fields.push_back(field);
  }
  return fields;
}

Field field_tagged(std::uint64_t wanted, std::string_view message) {
  const std::vector<Field> fields = fields_tagged(wanted, message);
  return fields.empty() ? Field() : fields.back();
}

}  // namespace

std::string action_result_with_output(std::string_view output) {
  return BinaryWriter().number(stdout_raw).text(output).bytes();
}

std::string_view output_of_action_result(std::string_view bytes) { return field_tagged(stdout_raw, bytes).text; }

std::vector<BlobId> files_of_action_result(std::string_view bytes) {
  std::vector<BlobId> files;
  for (const Field& output : fields_tagged(output_files, bytes)) {
    const std::string_view digest = field_tagged(file_digest, output.text).text;
    files.push_back(BlobId::checked(field_tagged(digest_hash, digest).text, field_tagged(digest_size, digest).number));
  }
  return files;
}

}  // namespace fatwood
