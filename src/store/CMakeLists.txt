fatwood_part(store USES fatwood_base)
