fatwood_part(preprocess USES fatwood_store)
