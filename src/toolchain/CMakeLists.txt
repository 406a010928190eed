fatwood_part(toolchain USES fatwood_flags fatwood_store nlohmann_json::nlohmann_json)
