"""Writes the method lines and shapes of the mcp, acp and lsp packs from their published schemas.

A reader (published.py, meta_model.py) turns one revision's schema into the types of model.py,
keeping names and types only. overlay.toml then says where a pack departs from the schema on
purpose, and why. simplify.py reduces the types to what the rule language can say, and shares those
that revisions have in common. layout.py prints them.
"""
