# A toolchain file: builds for Windows with MinGW-w64, and runs the tests under Wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER x86_64-w64-mingw32-gcc-posix)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_CROSSCOMPILING_EMULATOR wine)
# Nothing of the building system may be found, but for what CMAKE_FIND_ROOT_PATH holds.
foreach(kind INCLUDE LIBRARY PACKAGE)
  set(CMAKE_FIND_ROOT_PATH_MODE_${kind} ONLY)
endforeach()

# GNU's ar and ld take a minute or two for each library and program, and LLVM's a second. Debian's MinGW g++ ignores
# -fuse-ld, so Clang links.
find_program(CMAKE_AR llvm-ar REQUIRED)
find_program(CMAKE_RANLIB llvm-ranlib REQUIRED)
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE mingw_libgcc)
cmake_path(GET mingw_libgcc PARENT_PATH mingw_libraries)
set(fatwood_link_rule "clang++ --target=x86_64-w64-mingw32 -fuse-ld=lld -pthread -L${mingw_libraries} \
<LINK_FLAGS> <OBJECTS> -o <TARGET> <LINK_LIBRARIES>")
