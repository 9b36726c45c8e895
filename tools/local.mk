# `make shapes` rewrites the generated parts of the mcp, acp and lsp packs. SCHEMAS is a folder of
# the published schemas, which are not ours to ship.

EXTRA_DIST += tools/shapes
SCHEMAS = $(srcdir)/../shared/data/schemas

.PHONY: shapes
shapes:
	$(AM_V_GEN)PYTHONPATH='$(srcdir)/tools' python3 -B -m shapes '$(SCHEMAS)' '$(srcdir)/rules'
