#pragma once

#include <nanobind/nanobind.h>

namespace fatwood::bindings {

void define_kernel_repos(nanobind::module_& module);

}  // namespace fatwood::bindings
