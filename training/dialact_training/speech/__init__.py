"""Builds the models of speech that dialact ships, and fits a copy of them to each bot."""
