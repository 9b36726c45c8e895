# `make shapes` rewrites the generated parts of the mcp, acp and lsp packs. SCHEMAS is a folder of
# the published schemas, which are not ours to ship.

EXTRA_DIST += tools/shapes
SCHEMAS = $(srcdir)/../shared/data/schemas

.PHONY: shapes measure-shapes
shapes:
	$(AM_V_GEN)PYTHONPATH='$(srcdir)/tools' python3 -B -m shapes '$(SCHEMAS)' '$(srcdir)/rules'

# Prints the table of doc/shapes.md.
measure-shapes: magilint$(EXEEXT)
	$(AM_V_at)python3 -B $(srcdir)/tests/shapes/measure_shapes.py ./magilint '$(SCHEMAS)'
