fatwood_part(slicer USES fatwood_base)
