#pragma once

#include <nanobind/nanobind.h>

namespace fatwood::bindings {

void define_cluster_functions(nanobind::module_& module);

}  // namespace fatwood::bindings
