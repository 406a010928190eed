fatwood_part(plan USES fatwood_base)
