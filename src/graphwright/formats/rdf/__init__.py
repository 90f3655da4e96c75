"""RDF, through Oxigraph."""
