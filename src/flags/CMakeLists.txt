fatwood_part(flags USES fatwood_plan)
