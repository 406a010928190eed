#pragma once

#include <nanobind/nanobind.h>

#include <exception>
#include <string_view>

namespace fatwood::bindings {

// Compilers print whatever bytes they meet; those that are not UTF-8 become escapes.
[[nodiscard]] nanobind::str to_python(std::string_view bytes);

// Raises the exception that torch would raise for this failure of the named extension. Needs the GIL.
[[noreturn]] void raise_in_python(const std::exception_ptr& failure, std::string_view extension);

// The same exception as a value.
[[nodiscard]] nanobind::object to_exception(const std::exception_ptr& failure, std::string_view extension);

}  // namespace fatwood::bindings
