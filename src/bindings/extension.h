#pragma once

#include <nanobind/nanobind.h>

namespace fatwood::bindings {

void define_extensions(nanobind::module_& module);

}  // namespace fatwood::bindings
