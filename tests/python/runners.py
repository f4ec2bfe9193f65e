"""A test that fails on one rank is shown, however the job then ends. The argument is the runner."""

import importlib.util
import sys
from pathlib import Path

from scripts import DEADLOCK, FINDING, findings, run

if not importlib.util.find_spec(sys.argv[1]):
    print(sys.argv[1], "is not installed")
    sys.exit(77)

if sys.argv[1] == "unittest":
    TESTS = """
        import unittest
        class Tests(unittest.TestCase):
            def test_a(self):
                with self.subTest(part=1):
                    self.assertEqual(rank, 0)  # row: AssertionError: 1 != 0
                    comm.Barrier()  # row: comm.Barrier
            def test_b(self):
                {}[1] if rank else None  # row: KeyError: 1
            @unittest.expectedFailure
            def test_c(self):
                assert False
        """
    for command in ("python -m unittest", "python -m unittest -b"):
        run(TESTS, DEADLOCK, r"failed test: test_a .*part=1.* failed on rank 1", command=command)
        assert [finding["kind"] for finding in findings()] == ["failed test"] * 2 + ["deadlock"]
    run(TESTS + "unittest.main()  # row: called from", DEADLOCK, "failed test: test_a")
    sys.exit()

Path("pytest.ini").touch()  # or it would look in the folders above
PYTEST = {"command": "python -m pytest -q -p no:cacheprovider", "name": "test_it.py"}
GOES_ON = """
    import pytest
    @pytest.mark.xfail
    def test_known():
        assert False
    def test_a():
        assert rank == 0  # row: AssertionError: assert 1 == 0
        comm.Barrier()  # row: comm.Barrier
    def test_b():
        assert comm.bcast(5) == 5  # row: comm.bcast
    """
FAILED = "failed test: test_it.py::test_a failed on rank 1"

run(GOES_ON, DEADLOCK, FAILED, **PYTEST)
assert [finding["kind"] for finding in findings()] == ["failed test", "deadlock"]
run(GOES_ON, FINDING, FAILED, options="-n 2 --check", **PYTEST)
run(GOES_ON.replace("# row: comm.bcast", ""), DEADLOCK, FAILED, "reached MPI_Finalize",
    name="test_it.py", command=PYTEST["command"] + " -x")

# MPI starts before pytest does.
run(GOES_ON + """
    if __name__ == "__main__":
        pytest.main(["-q", "-p", "no:cacheprovider", __file__])  # row: called from
    """, DEADLOCK, FAILED, name="test_it.py")

# Many failures on all ranks hide neither the one that matters nor the deadlock.
run("""
    import pytest
    @pytest.mark.parametrize("number", range(12))
    def test_all(number):
        assert number < 0  # row: AssertionError
    """ + GOES_ON, DEADLOCK, FAILED, "failed on ranks 0 and 1", "9 more failed", "deadlock:",
    **PYTEST)

# A job that runs to its end is pytest's to report.
output = run("def test_a(): assert rank == 0", 1, "1 failed", **PYTEST)
assert "failed test" not in output
