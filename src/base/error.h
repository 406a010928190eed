#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

namespace fatwood {

// Why something cannot be done, as a phrase that may follow "as". Empty if it can.
using Reason = std::string;

// What went wrong, as far as a caller may act on it. Front ends map each kind to an exception type or an exit status.
enum class ErrorKind : std::uint8_t {
  build_failed,  // a compiler or the linker refused; the message is its output, which need not be UTF-8
  missing_file,
  missing_tool,
  bad_value,
  interrupted,
  system,   // the operating system refused: a full disk, no permission
  damaged,  // stored data cannot be read back; whoever asked for it treats that as a miss
};

// Why a build failed.
enum class Failure : std::uint8_t { compile, link, memory, timeout };

class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  Error(Failure failure, const std::string& message)
      : std::runtime_error(message), kind_(ErrorKind::build_failed), failure_(failure) {}

  [[nodiscard]] ErrorKind kind() const { return kind_; }
  // Only of the kind build_failed.
  [[nodiscard]] Failure failure() const { return failure_; }
  [[nodiscard]] Error reworded(const std::string& message) const {
    return kind_ == ErrorKind::build_failed ? Error(failure_, message) : Error(kind_, message);
  }

 private:
  ErrorKind kind_;
  Failure failure_ = Failure::compile;
};

// Throws "<action>: <the system's words for the error number>", as missing_file or system.
[[noreturn]] void throw_system_error(int error_number, const std::string& action);

}  // namespace fatwood
