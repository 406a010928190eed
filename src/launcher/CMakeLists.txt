fatwood_part(launcher USES fatwood_build)
