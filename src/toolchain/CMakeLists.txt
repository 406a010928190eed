fatwood_part(toolchain USES fatwood_flags fatwood_deps nlohmann_json::nlohmann_json)
