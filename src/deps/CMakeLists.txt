fatwood_part(deps USES fatwood_store fatwood_observer)
