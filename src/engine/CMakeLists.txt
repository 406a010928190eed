fatwood_part(engine USES fatwood_toolchain fatwood_schedule fatwood_preprocess fatwood_object fatwood_slicer
                         fatwood_remote nlohmann_json::nlohmann_json)
