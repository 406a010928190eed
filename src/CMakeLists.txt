# Each folder is one part. tests/python/project/test_architecture.py holds them to their order.

# fatwood_add_parts(TARGET PART...) adds the parts' sources, as one file in a unity build.
function(fatwood_add_parts target)
  foreach(part IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${part}/*.cpp)
    set(group ${ARGV1})
    if(NOT WIN32)
      list(FILTER sources EXCLUDE REGEX "/base/windows/[^/]*$")
    elseif(part MATCHES "^(base|remote)$")
      list(FILTER sources EXCLUDE REGEX "/base/posix/[^/]*$")
      # Others must not see the macros of windows.h.
      set(group windows)
    endif()
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

add_subdirectory(observer)

# The parts that go through megabytes of text or thousands of files, and all that they use.
add_library(fatwood_core STATIC)
fatwood_add_parts(fatwood_core slicer)
fatwood_add_parts(fatwood_core preprocess deps flags object store plan base)
target_include_directories(fatwood_core PUBLIC .)
target_compile_options(fatwood_core PRIVATE ${FATWOOD_CORE_FLAGS})
target_link_libraries(fatwood_core PUBLIC fatwood_observer fmt::fmt xxHash::xxhash Threads::Threads PRIVATE sodium zstd)
if(WIN32)
  target_link_libraries(fatwood_core PRIVATE bcrypt)
else()
  target_link_libraries(fatwood_core PRIVATE ${CMAKE_DL_LIBS})
endif()
# Hashing is on every load's path, and is twenty times slower without optimisation.
set_source_files_properties(base/digest.cpp base/file_digest.cpp PROPERTIES COMPILE_OPTIONS -O2)

add_library(fatwood_engine STATIC)
fatwood_add_parts(fatwood_engine engine toolchain runtime action schedule remote)
fatwood_add_parts(fatwood_engine driver frontend export hipify sdk)
target_compile_options(fatwood_engine PRIVATE ${fatwood_light_optimisation})
target_link_libraries(fatwood_engine PUBLIC fatwood_core PRIVATE curl::headers nlohmann_json::nlohmann_json
                                                                 tomlplusplus::tomlplusplus)

foreach(library IN ITEMS fatwood_core fatwood_engine)
  target_compile_options(${library} PRIVATE ${fatwood_warnings})
  set_target_properties(${library} PROPERTIES UNITY_BUILD ${FATWOOD_UNITY} UNITY_BUILD_MODE GROUP)
endforeach()

file(GLOB_RECURSE all_sources CONFIGURE_DEPENDS *.cpp *.h)
set(digest_header ${CMAKE_CURRENT_BINARY_DIR}/generated/source_digest.h)
add_custom_command(OUTPUT ${digest_header} DEPENDS ${all_sources} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DSOURCES=${CMAKE_CURRENT_SOURCE_DIR} -DOUTPUT=${digest_header}
                           -P ${PROJECT_SOURCE_DIR}/cmake/source_digest.cmake)
target_sources(fatwood_engine PRIVATE ${digest_header})

# The engine has the run-time headers as text. Only the linter compiles them here.
set(texts "")
set(includes "#define FATWOOD_CUDA_MAJOR 13\n")
foreach(name IN ITEMS modules shards lazy wrappers)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS runtime/${name}.h)
  file(READ runtime/${name}.h text)
  string(APPEND texts "inline constexpr const char* ${name}_text = R\"text(${text})text\";\n")
  string(APPEND includes "#include \"runtime/${name}.h\"\n")
endforeach()
file(CONFIGURE OUTPUT generated/runtime_texts.h CONTENT "#pragma once\n@texts@" @ONLY)
file(CONFIGURE OUTPUT generated/runtime.cpp CONTENT "@includes@" @ONLY)
target_include_directories(fatwood_engine SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_library(fatwood_runtime OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/generated/runtime.cpp)
target_include_directories(fatwood_runtime PRIVATE .)

add_subdirectory(startup)
add_subdirectory(cli)
add_subdirectory(bindings)
