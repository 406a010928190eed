fatwood_part(export USES fatwood_toolchain)
