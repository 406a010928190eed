fatwood_part(hipify USES fatwood_sdk fatwood_preprocess)
