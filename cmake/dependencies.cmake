# Each library comes from the system if it is there, and otherwise from a pinned release. A wheel uses them as headers
# or static archives only, so that it needs nothing but the C and C++ run-time libraries.
include(FetchContent)

find_package(Threads REQUIRED)

# Defines TARGET for the library that has HEADER. FOLDER is the include folder inside the release.
function(fatwood_header_library target)
  cmake_parse_arguments(PARSE_ARGV 1 library "" "HEADER;GITHUB;TAG;FOLDER" "")
  string(MAKE_C_IDENTIFIER ${target} id)
  string(TOLOWER ${id} id)
  find_path(${id}_headers ${library_HEADER})
  set(headers ${${id}_headers})
  if(NOT headers)
    # SOURCE_SUBDIR names no folder, so the release is downloaded but its own build is not run.
    FetchContent_Declare(${id} GIT_REPOSITORY https://github.com/${library_GITHUB}.git GIT_TAG ${library_TAG}
                         GIT_SHALLOW ON SOURCE_SUBDIR headers-only)
    FetchContent_MakeAvailable(${id})
    set(headers ${${id}_SOURCE_DIR}/${library_FOLDER})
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
fatwood_header_library(xxHash::xxhash HEADER xxhash.h GITHUB Cyan4973/xxHash TAG v0.8.2 FOLDER .)
target_compile_definitions(xxHash::xxhash INTERFACE XXH_INLINE_ALL)

# Only the declarations: the library itself is loaded when a remote needs it.
fatwood_header_library(curl::headers HEADER curl/curl.h GITHUB curl/curl TAG curl-8_10_1 FOLDER include)

find_path(mbedtls_headers mbedtls/md.h)
find_library(mbedcrypto_archive libmbedcrypto.a)
if(WIN32)
  # The system has SHA-256.
elseif(mbedtls_headers AND mbedcrypto_archive)
  add_library(MbedTLS::mbedcrypto INTERFACE IMPORTED GLOBAL)
  target_include_directories(MbedTLS::mbedcrypto INTERFACE ${mbedtls_headers})
  target_link_libraries(MbedTLS::mbedcrypto INTERFACE ${mbedcrypto_archive})
  # The host process may have another release of it.
  target_link_options(MbedTLS::mbedcrypto INTERFACE LINKER:--exclude-libs,libmbedcrypto.a)
else()
  FetchContent_Declare(mbedtls GIT_REPOSITORY https://github.com/Mbed-TLS/mbedtls.git GIT_TAG v2.28.9 GIT_SHALLOW ON
                       SOURCE_SUBDIR sources-only)
  FetchContent_MakeAvailable(mbedtls)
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
if(fmt_library AND fmt__fmt_headers AND NOT SKBUILD)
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
  FetchContent_Declare(GTest GIT_REPOSITORY https://github.com/google/googletest.git GIT_TAG v1.15.2 GIT_SHALLOW ON
                       FIND_PACKAGE_ARGS)
  set(INSTALL_GTEST OFF)
  FetchContent_MakeAvailable(GTest)
endif()
