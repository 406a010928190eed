fatwood_part(remote USES fatwood_base curl::headers MbedTLS::mbedcrypto ${CMAKE_DL_LIBS})
