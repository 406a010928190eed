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

# For a library that is loaded into other people's programs, which may have any release of any C library. So it names no
# symbol's version, and has no run-time library and no sanitizer. A call that must end in a jump takes optimisation.
function(fatwood_preloaded target)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(${target} PRIVATE ${fatwood_warnings} -O2 -g0 -fno-exceptions -fno-rtti -fno-sanitize=all
                                           -fno-stack-protector -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  target_link_options(${target} PRIVATE -nostdlib -fno-sanitize=all -s LINKER:--no-as-needed)
endfunction()
