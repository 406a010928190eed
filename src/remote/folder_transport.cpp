#include <atomic>
#include <functional>
#include <future>
#include <thread>

#include "base/disk.h"
#include "base/files.h"
#include "remote/latency.h"
#include "remote/transport.h"

namespace fatwood {
namespace {

using Bytes = std::optional<std::string>;

Bytes read(const RemoteAddress& address, const std::string& name, std::uint64_t most_bytes) {
  const fs::path folder = address.location;
  const auto identity = identify(folder / name);
  if (!identity) {
    // One that may be written is made by the first result.
    if (address.read_only && !identify(folder / ".")) throw Error(ErrorKind::system, "there is no such folder");
    return std::nullopt;
  }
  if (identity->type != FileType::regular || identity->size > most_bytes) throw_too_large();
  if (!address.read_only) touch(folder / name);  // for whoever cleans the folder by age
  return read_file(folder / name);
}

class FolderTransport : public Transport {
 public:
  explicit FolderTransport(RemoteAddress address) : address_(std::move(address)) {}

  Bytes get(const std::string& name, std::uint64_t most_bytes, const Cancellation& cancellation) override {
    const std::uint64_t size = is_list(name) ? 0 : most_bytes;
    return in_time(size, cancellation, [=, address = address_] { return read(address, name, most_bytes); });
  }

  void put(const std::string& name, std::string_view bytes, const Cancellation& cancellation) override {
    in_time(bytes.size(), cancellation, [path = fs::path(address_.location) / name, copy = std::string(bytes)] {
      make_folders(path.parent_path());
      write_file_atomically(path, copy);
      return Bytes();
    });
  }

  [[nodiscard]] double latency() const override { return latency_.seconds(); }

 private:
  // A call into a mount whose server is gone may never return. So it gets a thread that can be left behind, and must
  // own all that it uses.
  Bytes in_time(std::uint64_t size, const Cancellation& cancellation, std::function<Bytes()> action) {
    const std::chrono::seconds allowed(address_.timeout_seconds + size / least_bytes_per_second);
    const auto start = std::chrono::steady_clock::now();
    std::packaged_task<Bytes()> task(std::move(action));
    std::future<Bytes> result = task.get_future();
    std::thread thread(std::move(task));
    while (result.wait_for(Cancellation::patience) != std::future_status::ready) {
      if (!cancellation.cancelled() && std::chrono::steady_clock::now() <= start + allowed) continue;
      thread.detach();
      cancellation.throw_if_cancelled();
      throw_too_slow(address_);
    }
    thread.join();
    // The first call may have had to mount the folder.
    if (has_answered_.exchange(true)) {
      latency_.add(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
    }
    try {
      return result.get();
    } catch (const Error& error) {
      const std::string message = error.what();
      const std::size_t path_end = message.rfind(": ");
      if (path_end == std::string::npos) throw;
      throw Error(ErrorKind::system, message.substr(path_end + 2));
    }
  }

  RemoteAddress address_;
  std::atomic<bool> has_answered_ = false;
  Latency latency_;
};

}  // namespace

std::unique_ptr<Transport> make_folder_transport(const RemoteAddress& address) {
  return std::make_unique<FolderTransport>(address);
}

}  // namespace fatwood
