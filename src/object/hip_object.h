#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fatwood::object {

// Both take relocatable objects of a HIP compile, and throw Error(damaged) for anything unexpected.

// The host's object as if it had been compiled with the fat binary where it was given the placeholder.
[[nodiscard]] std::string with_fat_binary(std::string_view host, std::string_view placeholder,
                                          std::string_view fat_binary);

// The stubs of the host's object whose kernels a device's object lacks. A launch of one would fail.
[[nodiscard]] std::vector<std::string> stubs_without_kernels(std::string_view host, std::string_view device);

}  // namespace fatwood::object
