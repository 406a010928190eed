fatwood_part(object USES fatwood_base)
