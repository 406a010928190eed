fatwood_part(build USES fatwood_toolchain fatwood_schedule fatwood_preprocess fatwood_object fatwood_slicer
                        fatwood_remote nlohmann_json::nlohmann_json)
set_source_files_properties(keys.cpp PROPERTIES COMPILE_DEFINITIONS FATWOOD_VERSION="${PROJECT_VERSION}")
