# Each library comes from a source package's third_party folder, else from the system, and otherwise from a pinned
# release. A wheel uses them as headers or static archives only, so that it needs nothing but the C and C++ run-time
# libraries.
option(FATWOOD_VENDOR "Fill third_party with the pinned releases, for a source package" OFF)
set(third_party ${PROJECT_SOURCE_DIR}/third_party)

find_package(Threads REQUIRED)

# Sets RESULT to a folder that has those FOLDERS of a release, and its licence.
function(fatwood_release result github tag)
  cmake_path(GET github FILENAME name)
  set(parent ${PROJECT_BINARY_DIR}/releases)
  if(FATWOOD_VENDOR OR EXISTS ${third_party}/${name})
    set(parent ${third_party})
  endif()
  set(${result} ${parent}/${name} PARENT_SCOPE)
  if(EXISTS ${parent}/${name})
    return()
  endif()
  set(clone ${PROJECT_BINARY_DIR}/clones/${name})
  file(REMOVE_RECURSE ${clone})
  execute_process(COMMAND git clone --depth 1 --branch ${tag} https://github.com/${github}.git ${clone}
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET TIMEOUT 300)
  if(failed)
    # With a space in front, CMake leaves it on one line.
    message(FATAL_ERROR " ${name} is not installed, and git cannot get it from GitHub. Build from fatwood's source "
                        "package, or: apt install libcli11-dev libcurl4-openssl-dev libfmt-dev libsodium-dev "
                        "libtomlplusplus-dev libxxhash-dev libzstd-dev nlohmann-json3-dev")
  endif()
  file(GLOB licences ${clone}/LICENSE* ${clone}/COPYING*)
  list(TRANSFORM ARGN PREPEND ${clone}/)
  file(COPY ${ARGN} ${licences} DESTINATION ${parent}/${name})
  file(REMOVE_RECURSE ${clone})
endfunction()

set(prefers_system ON)
if(FATWOOD_VENDOR OR EXISTS ${third_party})
  set(prefers_system OFF)
endif()

# Defines TARGET for the library that has HEADER. FOLDER is the include folder inside the release, if it has one.
function(fatwood_header_library target)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "HEADER;GITHUB;TAG;FOLDER" "")
  string(MAKE_C_IDENTIFIER ${target} id)
  string(TOLOWER ${id} id)
  if(prefers_system)
    find_path(${id}_headers ${library_HEADER})
    set(headers ${${id}_headers})
  endif()
  if(NOT headers AND library_FOLDER)
    fatwood_release(release ${library_GITHUB} ${library_TAG} ${library_FOLDER})
    set(headers ${release}/${library_FOLDER})
  elseif(NOT headers)
    fatwood_release(headers ${library_GITHUB} ${library_TAG} ${library_HEADER})
  endif()
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${headers})
endfunction()

fatwood_header_library(CLI11::CLI11 HEADER CLI/CLI.hpp GITHUB CLIUtils/CLI11 TAG v2.4.2 FOLDER include)
fatwood_header_library(fmt::fmt HEADER fmt/format.h GITHUB fmtlib/fmt TAG 10.2.1 FOLDER include)
fatwood_header_library(nlohmann_json::nlohmann_json HEADER nlohmann/json.hpp GITHUB nlohmann/json TAG v3.11.3
                       FOLDER single_include)
fatwood_header_library(tomlplusplus::tomlplusplus HEADER toml++/toml.h GITHUB marzer/tomlplusplus TAG v3.4.0
                       FOLDER include)
fatwood_header_library(xxHash::xxhash HEADER xxhash.h GITHUB Cyan4973/xxHash TAG v0.8.2)
target_compile_definitions(xxHash::xxhash INTERFACE XXH_INLINE_ALL)

# Only the declarations: the library itself is loaded when a remote needs it.
fatwood_header_library(curl::headers HEADER curl/curl.h GITHUB curl/curl TAG curl-8_10_1 FOLDER include)

# Defines TARGET if the system has the library, and prefers its archive.
function(fatwood_system_library target name)
  find_path(${name}_headers ${name}.h)
  if(WIN32)
    find_library(${name}_library NAMES lib${name}.lib lib${name}.a)
  else()
    find_library(${name}_library lib${name}.a)
  endif()
  if(prefers_system AND ${name}_headers AND ${name}_library)
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE ${${name}_headers})
    target_link_libraries(${target} INTERFACE ${${name}_library})
  endif()
endfunction()

# Defines TARGET for the C files that match the patterns.
function(fatwood_c_library target headers)
  file(GLOB_RECURSE sources ${ARGN})
  add_library(${target} STATIC ${sources})
  target_include_directories(${target} SYSTEM PUBLIC ${headers})
  target_compile_options(${target} PRIVATE -w)
endfunction()

fatwood_system_library(zstd zstd)
fatwood_system_library(sodium sodium)
if(NOT TARGET zstd OR NOT TARGET sodium)
  enable_language(C)
endif()
if(NOT TARGET zstd)
  fatwood_release(release facebook/zstd v1.5.6 lib)
  set(lib ${release}/lib)
  fatwood_c_library(zstd ${lib} ${lib}/common/*.c ${lib}/compress/*.c ${lib}/decompress/*.c)
  target_compile_definitions(zstd PRIVATE ZSTD_DISABLE_ASM)
endif()
if(NOT TARGET sodium)
  fatwood_release(release jedisct1/libsodium 1.0.20-RELEASE src builds/msvc/version.h)
  set(lib ${release}/src/libsodium)
  configure_file(${release}/version.h sodium/sodium/version.h COPYONLY)
  fatwood_c_library(sodium "${lib}/include;${lib}/include/sodium;${PROJECT_BINARY_DIR}/sodium" ${lib}/*.c)
  target_include_directories(sodium PRIVATE ${PROJECT_BINARY_DIR}/sodium/sodium)
  target_compile_definitions(sodium PUBLIC SODIUM_STATIC PRIVATE CONFIGURED _GNU_SOURCE)
endif()
if(NOT WIN32)
  # The host process may have other releases of them.
  target_link_options(zstd INTERFACE LINKER:--exclude-libs,libzstd.a)
  target_link_options(sodium INTERFACE LINKER:--exclude-libs,libsodium.a)
endif()

# Outside a wheel the system's compiled {fmt} saves a second or two for each source file.
find_library(fmt_library fmt)
if(prefers_system AND fmt_library AND fmt__fmt_headers AND NOT SKBUILD)
  target_link_libraries(fmt::fmt INTERFACE ${fmt_library})
else()
  target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY)
endif()

if(FATWOOD_BUILD_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.SABIModule)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  find_package(nanobind CONFIG REQUIRED)
endif()

if(FATWOOD_BUILD_TESTS)
  include(FetchContent)
  FetchContent_Declare(GTest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.15.2 GIT_SHALLOW ON
                       FIND_PACKAGE_ARGS)
  set(INSTALL_GTEST OFF)
  FetchContent_MakeAvailable(GTest)
endif()
