fatwood_part(sdk USES fatwood_toolchain)
