#include "base/this_program.h"

#include <unistd.h>

#include <cerrno>
#include <vector>

#include "base/error.h"

namespace fatwood {

std::filesystem::path this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

void replace_this_program(const Arguments& arguments) {
  Arguments copies = arguments;
  std::vector<char*> pointers;
  for (std::string& argument : copies) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  ::execv(pointers.front(), pointers.data());
  const int error_number = errno;
  throw_system_error(error_number, "cannot start " + arguments.front());
}

}  // namespace fatwood
