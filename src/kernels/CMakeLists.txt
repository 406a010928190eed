fatwood_part(kernels USES fatwood_frontend)
