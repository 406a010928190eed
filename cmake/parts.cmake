if(FATWOOD_BUILD_TESTS)
  enable_testing()
endif()

# fatwood_part(NAME USES ...) makes the library fatwood_NAME from the current folder, and the
# test program NAME_test from tests/engine/NAME.
function(fatwood_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "" "" "USES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(fatwood_${name} STATIC ${sources})
  target_include_directories(fatwood_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_compile_options(fatwood_${name} PRIVATE -Wall -Wextra -Wno-missing-field-initializers)
  set_target_properties(fatwood_${name} PROPERTIES UNITY_BUILD ${FATWOOD_UNITY})
  target_link_libraries(fatwood_${name} PUBLIC ${part_USES})

  file(GLOB tests CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/engine/${name}/*.cpp)
  if(FATWOOD_BUILD_TESTS AND tests)
    add_executable(${name}_test ${tests})
    target_include_directories(${name}_test PRIVATE ${PROJECT_SOURCE_DIR}/tests/engine)
    set_target_properties(${name}_test PROPERTIES UNITY_BUILD ${FATWOOD_UNITY})
    # Optimising GoogleTest's macros takes far longer than running them.
    target_compile_options(${name}_test PRIVATE -O0)
    target_link_libraries(${name}_test PRIVATE fatwood_${name} GTest::gmock GTest::gtest_main)
    add_test(NAME ${name} COMMAND ${name}_test)
  endif()
endfunction()
