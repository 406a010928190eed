#pragma once

#include <nanobind/nanobind.h>

namespace fatwood::bindings {

void define_ninja_functions(nanobind::module_& module);

}  // namespace fatwood::bindings
