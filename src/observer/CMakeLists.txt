add_library(fatwood_observer STATIC library.cpp)
target_include_directories(fatwood_observer PUBLIC ${PROJECT_SOURCE_DIR}/src)
if(WIN32)
  return()
endif()

# It is loaded into other people's programs, which may have any release of any C library. So it names no symbol's
# version, and has no run-time library and no sanitizer. Its dlopen must end in a jump, which takes optimisation.
add_library(fatwood_preload MODULE preload.cpp)
target_include_directories(fatwood_preload PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_options(fatwood_preload PRIVATE ${fatwood_warnings} -O2 -g0 -fno-exceptions -fno-rtti -fno-sanitize=all
                                               -fno-stack-protector -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
target_link_options(fatwood_preload PRIVATE -nostdlib -fno-sanitize=all -s LINKER:--no-as-needed)
target_link_libraries(fatwood_preload PRIVATE -l:libdl.so.2)

# The engine carries it as bytes, so that neither the wheel nor the program has a file to find.
set(preload ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_SHARED_MODULE_PREFIX}fatwood_preload${CMAKE_SHARED_MODULE_SUFFIX})
set_source_files_properties(library.cpp PROPERTIES OBJECT_DEPENDS ${preload} COMPILE_DEFINITIONS FATWOOD_PRELOAD="${preload}")
add_dependencies(fatwood_observer fatwood_preload)
