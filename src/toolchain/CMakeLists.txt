fatwood_part(toolchain USES fatwood_plan fatwood_store)
