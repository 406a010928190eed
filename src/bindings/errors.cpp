#include "bindings/errors.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/path.h"
#include "engine/batch.h"
#include "engine/report/failure.h"
#include "sdk/cuda/architectures.h"
#include "sdk/cuda/toolkit.h"

namespace nb = nanobind;

namespace fatwood::bindings {
namespace {

[[noreturn]] void raise(nb::handle type, std::string_view message) {
  PyErr_SetObject(type.ptr(), to_python(message).ptr());
  throw nb::python_error();
}

// With the fields that docs/usage.md lists.
[[noreturn]] void raise_failure(nb::handle type, std::string_view extension, const Error& error) {
  const nb::object exception =
      type(to_python(fmt::format("Error building extension '{}': {}", extension, error.what())));
  nb::list errors;
  for (const Fault& fault : faults_of(error)) {
    nb::dict fields;
    fields["file"] = fault.file.empty() ? nb::none() : nb::object(to_python(fault.file));
    fields["line"] = fault.line == 0 ? nb::none() : nb::object(nb::int_(fault.line));
    fields["message"] = to_python(fault.message);
    errors.append(fields);
  }
  exception.attr("__dict__").attr("update")(errors[0]);
  exception.attr("kind") = to_python(kind_of_failure(error));
  exception.attr("errors") = errors;
  PyErr_SetObject(type.ptr(), exception.ptr());
  throw nb::python_error();
}

}  // namespace

nb::str to_python(std::string_view bytes) {
  PyObject* text = PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "backslashreplace");
  if (text == nullptr) throw nb::python_error();
  return nb::steal<nb::str>(text);
}

void raise_in_python(const std::exception_ptr& failure, std::string_view extension) {
  try {
    std::rethrow_exception(failure);
  } catch (const NoArchitecture& error) {
    raise(nb::module_::import_("fatwood._host.errors").attr("NoArchitectureError"), error.what());
  } catch (const NoToolkit& error) {
    raise(PyExc_OSError, error.what());
  } catch (const TimedOut& error) {
    raise_failure(PyExc_TimeoutError, extension, error);
  } catch (const fs::filesystem_error& error) {
    raise(PyExc_OSError, error.what());
  } catch (const Error& error) {
    switch (error.kind()) {
      case ErrorKind::missing_file:
        raise(PyExc_FileNotFoundError, error.what());
      case ErrorKind::bad_value:
        raise(PyExc_ValueError, error.what());
      case ErrorKind::interrupted:
        raise(PyExc_KeyboardInterrupt, error.what());
      case ErrorKind::system:
        raise(PyExc_OSError, error.what());
      default:
        raise_failure(PyExc_RuntimeError, extension, error);
    }
  }
}

nb::object to_exception(const std::exception_ptr& failure, std::string_view extension) {
  try {
    raise_in_python(failure, extension);
  } catch (const nb::python_error& error) {
    return nb::borrow(error.value());
  } catch (const std::exception& error) {
    return nb::handle(PyExc_RuntimeError)(to_python(error.what()));
  }
}

}  // namespace fatwood::bindings
