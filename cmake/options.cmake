if(MSVC)
  add_compile_options(/utf-8 /bigobj /permissive-)
  add_compile_definitions(NOMINMAX)
else()
  set(fatwood_warnings -Wall -Wextra -Wno-missing-field-initializers)
  # For code whose time goes to the tools that it starts. Optimising it fully would take half as long again.
  set(fatwood_light_optimisation $<$<CONFIG:Release>:-O1>)
endif()

if(MINGW)
  # A group's one file has more sections than the usual format holds.
  add_compile_options(-Wa,-mbig-obj)
  add_link_options(-static)
  if(fatwood_link_rule)
    set(CMAKE_CXX_LINK_EXECUTABLE ${fatwood_link_rule})
  endif()
endif()
