#pragma once

#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/request.h"

namespace fatwood {

// One of nvcc's options with its value, be that the next word or joined with `=`.
struct NvccOption {
  std::string name;
  std::string value;

  [[nodiscard]] bool is(std::initializer_list<std::string_view> names) const;
  [[nodiscard]] std::string word() const { return value.empty() ? name : name + '=' + value; }
};

// The value of an option that is not known to take one comes as an option of its own.
[[nodiscard]] std::vector<NvccOption> nvcc_options(std::span<const std::string> flags);

// A source's flags with those of nvcc's command and those that nvcc takes from the environment, in nvcc's order.
[[nodiscard]] Arguments with_nvcc_variables(const Request& request, const Source& source);

// Those of the defaults, such as -O3 or -std=c++17, whose option the flags lack. nvcc warns of one that it gets twice.
[[nodiscard]] Arguments nvcc_defaults(const Arguments& defaults, const Arguments& flags);

}  // namespace fatwood
