#pragma once

#include <span>
#include <string>

#include "plan/request.h"

namespace fatwood {

// A source's flags with those of nvcc's command and those that nvcc takes from the environment, in nvcc's order.
[[nodiscard]] Arguments with_nvcc_variables(const Request& request, const Source& source);

// Those of the defaults, such as -O3 or -std=c++17, whose option the flags lack. nvcc warns of one that it gets twice.
[[nodiscard]] Arguments nvcc_defaults(const Arguments& defaults, const Arguments& flags);

// The words that nvcc hands to one of its tools for an option such as -Xcompiler.
[[nodiscard]] Arguments handed_on_by_nvcc(std::span<const std::string> flags, std::string_view option);

// The flags for its host compiler: those of -Xcompiler, and the others if it is told to forward what it does not know.
[[nodiscard]] Arguments host_flags_of_nvcc(std::span<const std::string> flags);

[[nodiscard]] bool names_cuda_architecture(std::span<const std::string> flags);

}  // namespace fatwood
