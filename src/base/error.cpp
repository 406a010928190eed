#include "base/error.h"

#include <cerrno>
#include <system_error>

namespace fatwood {

void throw_system_error(int error_number, const std::string& action) {
  const bool missing = error_number == ENOENT || error_number == ENOTDIR;
  throw Error(missing ? ErrorKind::missing_file : ErrorKind::system,
              action + ": " + std::generic_category().message(error_number));
}

}  // namespace fatwood
