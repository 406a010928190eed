fatwood_part(base USES fmt::fmt xxHash::xxhash Threads::Threads)
if(WIN32)
  target_link_libraries(fatwood_base PRIVATE bcrypt crypt32)
else()
  target_link_libraries(fatwood_base PRIVATE MbedTLS::mbedcrypto ${CMAKE_DL_LIBS})
endif()
# Hashing is on every load's path, and is twenty times slower without optimisation.
set_source_files_properties(digest.cpp file_digest.cpp PROPERTIES COMPILE_OPTIONS -O2)
