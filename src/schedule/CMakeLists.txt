fatwood_part(schedule USES fatwood_base fatwood_store)
