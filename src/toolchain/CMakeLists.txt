fatwood_part(toolchain USES fatwood_plan fatwood_store nlohmann_json::nlohmann_json)
