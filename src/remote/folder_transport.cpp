#include "base/disk.h"
#include "base/files.h"
#include "remote/transport.h"

namespace fatwood {
namespace {

class FolderTransport : public Transport {
 public:
  explicit FolderTransport(const RemoteAddress& address) : folder_(address.location), read_only_(address.read_only) {}

  std::optional<std::string> get(const std::string& name, std::uint64_t most_bytes) override {
    const fs::path path = folder_ / name;
    const auto identity = identify(path);
    if (!identity) {
      // One that may be written is made by the first result.
      if (read_only_ && !identify(folder_ / ".")) throw Error(ErrorKind::system, "there is no such folder");
      return std::nullopt;
    }
    if (identity->type != FileType::regular || identity->size > most_bytes) throw_too_large();
    std::string bytes = without_path([&] { return read_file(path); });
    if (!read_only_) touch(path);  // for whoever cleans the folder by age
    return bytes;
  }

  void put(const std::string& name, std::string_view bytes) override {
    without_path([&] {
      make_folders((folder_ / name).parent_path());
      write_file_atomically(folder_ / name, bytes);
    });
  }

 private:
  template <typename Action>
  static std::invoke_result_t<Action> without_path(const Action& action) {
    try {
      return action();
    } catch (const Error& error) {
      const std::string message = error.what();
      throw Error(ErrorKind::system, message.substr(message.rfind(": ") + 2));
    }
  }

  fs::path folder_;
  bool read_only_;
};

}  // namespace

std::unique_ptr<Transport> make_folder_transport(const RemoteAddress& address) {
  return std::make_unique<FolderTransport>(address);
}

}  // namespace fatwood
