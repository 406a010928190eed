add_library(fatwood_observer STATIC library.cpp)
target_include_directories(fatwood_observer PUBLIC ${PROJECT_SOURCE_DIR}/src)
if(WIN32)
  return()
endif()

add_library(fatwood_preload MODULE preload.cpp)
fatwood_preloaded(fatwood_preload)
target_link_libraries(fatwood_preload PRIVATE -l:libdl.so.2)

# The engine carries it as bytes, so that neither the wheel nor the program has a file to find.
set(preload ${CMAKE_CURRENT_BINARY_DIR}/${CMAKE_SHARED_MODULE_PREFIX}fatwood_preload${CMAKE_SHARED_MODULE_SUFFIX})
set_source_files_properties(library.cpp PROPERTIES OBJECT_DEPENDS ${preload} COMPILE_DEFINITIONS FATWOOD_PRELOAD="${preload}")
add_dependencies(fatwood_observer fatwood_preload)
