#pragma once

#include <nanobind/nanobind.h>

namespace fatwood::bindings {

void define_module_build(nanobind::module_& module);

}  // namespace fatwood::bindings
