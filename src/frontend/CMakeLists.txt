fatwood_part(frontend USES fatwood_build)
