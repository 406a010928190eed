fatwood_part(toolchain USES fatwood_flags fatwood_action nlohmann_json::nlohmann_json)
