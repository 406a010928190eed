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
                        "package, or: apt install libcli11-dev libcurl4-openssl-dev libfmt-dev libmbedtls-dev "
                        "libtomlplusplus-dev libxxhash-dev nlohmann-json3-dev")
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

find_path(mbedtls_headers mbedtls/md.h)
find_library(mbedcrypto_archive libmbedcrypto.a)
if(WIN32)
  # The system has SHA-256.
elseif(prefers_system AND mbedtls_headers AND mbedcrypto_archive)
  add_library(MbedTLS::mbedcrypto INTERFACE IMPORTED GLOBAL)
  target_include_directories(MbedTLS::mbedcrypto INTERFACE ${mbedtls_headers})
  target_link_libraries(MbedTLS::mbedcrypto INTERFACE ${mbedcrypto_archive})
  # The host process may have another release of it.
  target_link_options(MbedTLS::mbedcrypto INTERFACE LINKER:--exclude-libs,libmbedcrypto.a)
else()
  fatwood_release(mbedtls_SOURCE_DIR Mbed-TLS/mbedtls v2.28.9 include library)
  enable_language(C)
  file(GLOB mbedtls_sources ${mbedtls_SOURCE_DIR}/library/*.c)
  list(FILTER mbedtls_sources INCLUDE REGEX "/(base64|constant_time|md|md5|ripemd160|sha[0-9]+|platform|platform_util)[.]c$")
  add_library(mbedcrypto STATIC ${mbedtls_sources})
  set_target_properties(mbedcrypto PROPERTIES C_VISIBILITY_PRESET hidden)
  target_include_directories(mbedcrypto PUBLIC ${mbedtls_SOURCE_DIR}/include)
  add_library(MbedTLS::mbedcrypto ALIAS mbedcrypto)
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
