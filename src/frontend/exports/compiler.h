#pragma once

#include "plan/request.h"

namespace fatwood::frontend {

[[nodiscard]] inline const Arguments& command_for(const Request& request, Language language) {
  return language == Language::cuda ? request.nvcc : language == Language::hip ? request.hipcc : request.cxx;
}

}  // namespace fatwood::frontend
