fatwood_part(preprocess USES fatwood_flags fatwood_deps)
