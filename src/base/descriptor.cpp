#include "base/descriptor.h"

#include <unistd.h>

namespace fatwood {

bool Descriptor::close() noexcept { return number_ < 0 || ::close(std::exchange(number_, -1)) == 0; }

}  // namespace fatwood
