fatwood_part(remote USES fatwood_base curl::headers)
