"""The served model, and how it is swapped in every worker at once."""
