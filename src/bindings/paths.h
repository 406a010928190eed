#pragma once

#include <nanobind/stl/filesystem.h>

#include "base/path.h"

#ifdef _WIN32
// There the engine's paths are a class of its own.
template <>
struct nanobind::detail::type_caster<fatwood::fs::path> {
  NB_TYPE_CASTER(fatwood::fs::path, const_name("os.PathLike"))

  bool from_python(handle source, std::uint8_t flags, cleanup_list* cleanup) noexcept {
    make_caster<std::filesystem::path> standard;
    if (!standard.from_python(source, flags, cleanup)) return false;
    value = standard.value;
    return true;
  }

  static handle from_cpp(const fatwood::fs::path& path, rv_policy policy, cleanup_list* cleanup) noexcept {
    return make_caster<std::filesystem::path>::from_cpp(path, policy, cleanup);
  }
};
#endif
