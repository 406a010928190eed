fatwood_part(action USES fatwood_deps)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/*.cpp ${PROJECT_SOURCE_DIR}/src/*.h)
set(digest_header ${CMAKE_CURRENT_BINARY_DIR}/generated/source_digest.h)
add_custom_command(OUTPUT ${digest_header} DEPENDS ${engine_sources} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -DSOURCES=${PROJECT_SOURCE_DIR}/src -DOUTPUT=${digest_header}
                           -P ${PROJECT_SOURCE_DIR}/cmake/source_digest.cmake)
target_sources(fatwood_action PRIVATE ${digest_header})
set_source_files_properties(rules.cpp PROPERTIES INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated)
