fatwood_part(frontend USES fatwood_build tomlplusplus::tomlplusplus)
