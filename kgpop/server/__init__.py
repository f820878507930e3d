"""`kgpop serve`: the SPARQL endpoint and the workbench."""
