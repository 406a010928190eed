cmake_minimum_required(VERSION 3.24)
project(fatwood VERSION 0.1.0 LANGUAGES CXX)

# scikit-build-core sets SKBUILD to 2, which option() would read as off.
set(for_wheel OFF)
if(SKBUILD)
  set(for_wheel ON)
endif()

option(FATWOOD_BUILD_TESTS "Build the engine's unit tests" OFF)
option(FATWOOD_BUILD_PYTHON "Build the Python package; needs nanobind" ${for_wheel})
# Most of a small file's time goes to the headers that all of them share. Files must not reuse a private name.
option(FATWOOD_UNITY "Compile many parts as one file: much faster from scratch, slower after an edit" ${for_wheel})
set(FATWOOD_CORE_FLAGS "" CACHE STRING "More flags for the parts that go through megabytes of text")
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(cmake/dependencies.cmake)
include(cmake/options.cmake)

add_subdirectory(src)

if(FATWOOD_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests/cpp)
endif()

add_executable(executor_benchmark EXCLUDE_FROM_ALL benchmark/executor.cpp)
target_link_libraries(executor_benchmark PRIVATE fatwood_engine)
