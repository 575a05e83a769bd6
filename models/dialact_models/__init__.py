"""The bundled artifacts, their recipes and grammars, and the pronunciation table."""
