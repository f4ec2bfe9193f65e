"""The space of cases: call, form, size, layout, ranks and threads; and seeded samples of it."""
from __future__ import annotations

import random
from dataclasses import dataclass

THREE_FORMS = ("blocking", "nonblocking", "persistent")
MANY_REQUESTS = 64

# What one step of a case may move among all its ranks, so that a sample takes minutes.
MOST_BYTES = 256 << 20

MORE_RANKS = (3, 8, 64)

# A value stands as often as it is to be drawn.
THREADS = ("single",) * 15 + ("lone",) * 2 + ("busy",) * 2 + ("idle",)
RUNS = (0, 0, 0, 0, 8, 128)

# All but the first are under MPI_THREAD_MULTIPLE.
THREAD_NAMES = {"single": "MPI_THREAD_SINGLE", "lone": "one thread", "busy": "two busy threads",
                "idle": "63 idle threads"}

# Beyond these, threads would only crowd the cores further.
MOST_RANKS = {"single": 64, "lone": 64, "busy": 8, "idle": 2}


@dataclass(frozen=True)
class Call:
    name: str
    family: str
    forms: tuple[str, ...] = THREE_FORMS
    blocks: int = 1  # in a rank's buffer; 0 is one for each rank
    rooted: bool = False
    reduces: bool = False


def family(names: str, title: str, blocks: int = 1, rooted: bool = False,
           reduces: bool = False) -> list[Call]:
    return [Call(name, title, THREE_FORMS, blocks, rooted, reduces) for name in names.split()]


CALLS = [
    *(Call(name, "round trips", ("blocking",))
      for name in ("ping-pong", "synchronous", "probed", "token-ring")),
    Call("polled", "round trips", ("nonblocking",)),
    Call("stream", "streams", ("blocking",)),
    Call("many-to-one", "streams", ("blocking",)),
    Call("many-requests", "streams", THREE_FORMS[1:], MANY_REQUESTS),
    *family("exchange", "exchanges", blocks=2),
    *family("Barrier", "barrier"),
    *family("Bcast", "broadcast", rooted=True),
    *family("Gather Gatherv", "gathers", blocks=0, rooted=True),
    *family("Scatter Scatterv", "scatters", blocks=0, rooted=True),
    *family("Allgather Allgatherv", "allgathers", blocks=0),
    *family("Alltoall Alltoallv Alltoallw", "all-to-alls", blocks=0),
    *family("Reduce", "reductions", rooted=True, reduces=True),
    *family("Allreduce", "reductions", reduces=True),
    *family("Reduce_scatter Reduce_scatter_block", "reduce-scatters", blocks=0, reduces=True),
    *family("Scan Exscan", "scans", reduces=True),
    *family("Neighbor_allgather Neighbor_allgatherv Neighbor_alltoall Neighbor_alltoallv "
            "Neighbor_alltoallw", "neighbourhoods", blocks=2),
]


def amount(size: int) -> str:
    unit, shift = next(pair for pair in (("MiB", 20), ("KiB", 10), ("B", 0))
                       if size >> pair[1] or not pair[1])
    return f"{size / (1 << shift):.3g} {unit}"


@dataclass(frozen=True)
class Case:
    call: Call
    form: str
    size: int  # of a message, or of one rank's block
    run: int  # bytes between gaps; 0 if contiguous
    root: str
    ranks: int
    threads: str

    @property
    def blocks(self) -> int:
        return self.call.blocks or self.ranks

    @property
    def level(self) -> str:
        return "single" if self.threads == "single" else "multiple"

    def command(self) -> str:
        """As space.c reads it."""
        return (f"{self.call.name} {self.form} {self.root} {self.threads} {self.size} {self.run} "
                f"{self.blocks}\n")

    def __str__(self) -> str:
        words = [f"{self.ranks} ranks: {self.call.name}", self.form, amount(self.size),
                 f"runs of {self.run} B" if self.run else "",
                 f"{self.root} root" if self.call.rooted else "",
                 THREAD_NAMES[self.threads] if self.threads != "single" else ""]
        return ", ".join(word for word in words if word)


def draw(call: Call, ranks: int, height: float, chance: random.Random) -> Case:
    """`height`, from 0 up to 1, says how far up the sizes it is."""
    form = chance.choice(call.forms)
    threads = chance.choice([each for each in THREADS if ranks <= MOST_RANKS[each]])
    # The predefined operators take no derived datatype.
    run = 0 if call.reduces or call.name == "Barrier" else chance.choice(RUNS)
    largest = MOST_BYTES // ranks // (call.blocks or ranks) // (2 if run else 1)
    sizes = [size for power in range(3, 27) for size in (1 << power, 3 << power >> 1)
             if size <= min(largest, 64 << 20) and size >= 2 * run and size % (run or 8) == 0]
    size = 0 if call.name == "Barrier" else sizes[int(height * len(sizes))]
    rotates = call.rooted and form != "persistent" and chance.random() < 0.5
    return Case(call, form, size, run, "rotating" if rotates else "fixed", ranks, threads)


def sample(seed: int, per_call: int) -> list[Case]:
    """Half of a call's cases are on 2 ranks. Each half is spread evenly over the sizes."""
    chance = random.Random(seed)
    half = per_call // 2
    cases = []
    for call in CALLS:
        more = [MORE_RANKS[(seed + turn) % len(MORE_RANKS)] for turn in range(half)]
        chance.shuffle(more)
        cases += [draw(call, ranks, (step + chance.random()) / half, chance)
                  for counts in ([2] * half, more) for step, ranks in enumerate(counts)]
    return cases
