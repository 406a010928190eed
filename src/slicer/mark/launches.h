#pragma once

#include <vector>

#include "slicer/mark/marker.h"

namespace fatwood::slicer {

// A compiler emits a kernel or a device variable that is a template, or is internal, only if something names it. For
// HIP that goes for every device variable.

// The user's host code that has a say in which of those exist, or holds device code of its own.
[[nodiscard]] std::vector<DeclarationId> users_launchers(const Index& index, bool hip);

// The library functions that are no templates and name a kernel that is one. Even if nothing calls them they
// instantiate it, as CUB's PtxVersionUncached does.
[[nodiscard]] std::vector<DeclarationId> library_kernel_makers(const Index& index);

// Whether the bodies of library functions may have a say too. If not, users_launchers is all that a device's view needs
// of the host's code.
[[nodiscard]] bool library_may_launch(const Index& index, const Marker& marks, const Purpose& purpose);

// Whether it is a function of the user's whose body no host code can depend on.
[[nodiscard]] bool is_users_device_code(const Index& index, const Declaration& function);

// A `__device__` lambda, or a local class with device functions.
[[nodiscard]] bool holds_device_code(const Text& text, Range range);

// Whether it may be a virtual device function of a class template, which host code instantiates by making an object.
[[nodiscard]] bool comes_with_its_class(const Index& index, const Declaration& function);

}  // namespace fatwood::slicer
