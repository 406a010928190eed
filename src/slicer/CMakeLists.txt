fatwood_part(slicer USES Threads::Threads)
