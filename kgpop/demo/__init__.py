"""The sample project that `kgpop demo` writes. Its documents and KB are model-written."""
