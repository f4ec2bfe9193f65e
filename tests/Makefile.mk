# See tests/README.md. For example: make check T='coll p2p/order' MODES='plain check'
check-local:
	$(PYTHON) -B $(srcdir)/tests/run.py $(addprefix --mode=,$(MODES)) $(T)

clean-tests:
	rm -rf test-output

CLEAN_HOOKS += clean-tests
EXTRA_DIST += tests
