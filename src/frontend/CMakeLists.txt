fatwood_part(frontend USES fatwood_sdk tomlplusplus::tomlplusplus)
