fatwood_part(base USES fmt::fmt xxHash::xxhash Threads::Threads)
# Hashing is on every load's path, and is twenty times slower without optimisation.
set_source_files_properties(digest.cpp file_digest.cpp PROPERTIES COMPILE_OPTIONS -O2)
