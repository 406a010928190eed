#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <string>

#include "bindings/paths.h"

namespace fatwood::bindings {

// Copies an attribute of a Python object. Raises TypeError, naming the attribute.
template <typename Value>
void read(nanobind::handle object, const char* field, Value& value) {
  if (!nanobind::try_cast(object.attr(field), value)) {
    throw nanobind::type_error((std::string(field) + " has a type or text that fatwood cannot use").c_str());
  }
}

}  // namespace fatwood::bindings
