#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fatwood::object {

// These take the files of a HIP compile, and throw Error(damaged) for anything unexpected.

// The host's object as if it had been compiled with the fat binary where it was given the placeholder.
[[nodiscard]] std::string with_fat_binary(std::string_view host, std::string_view placeholder,
                                          std::string_view fat_binary);

// The stubs of the host's object whose kernels a device's object lacks. A launch of one would fail.
[[nodiscard]] std::vector<std::string> stubs_without_kernels(std::string_view host, std::string_view device);

// The linked objects in a bundle that is not compressed.
[[nodiscard]] std::vector<std::string_view> code_objects_in(std::string_view bundle);

}  // namespace fatwood::object
