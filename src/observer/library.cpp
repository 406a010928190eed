#include "observer/library.h"

#ifdef FATWOOD_PRELOAD
asm(".pushsection .rodata\n"
    "fatwood_preload_begin: .incbin \"" FATWOOD_PRELOAD
    "\"\n"
    "fatwood_preload_end:\n"
    ".popsection");
extern "C" [[gnu::visibility("hidden")]] const char fatwood_preload_begin[], fatwood_preload_end[];

std::string_view fatwood::observer::library() { return {fatwood_preload_begin, fatwood_preload_end}; }
#else
std::string_view fatwood::observer::library() { return {}; }
#endif
