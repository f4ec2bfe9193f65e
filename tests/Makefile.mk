# See tests/README.md. For example: make check T='coll p2p/order' MODES='plain check'
check-local:
	$(PYTHON) -B $(srcdir)/tests/run.py $(addprefix --mode=,$(MODES)) $(T)

EXTRA_DIST += tests
