"""Seeded random programs for model.py and interpreter.c."""

import random
from collections import namedtuple

from model import (ALWAYS, ANY, CELLS, COMPLETIONS, DECISIONS, FAILED, IF, LAST, MAY_FAIL, PROBES,
                   RECEIVES, SENDS, SLOTS, UNLESS, WINDOW, Op, Unsuitable, search)

MAX_LINES = 10
MAX_OUTCOMES = 60
MAX_STATES = 4000

Case = namedtuple("Case", "program buffered unbuffered")


class Builder:
    """Adds both ends of each message at once, so that most programs can run to their end."""

    def __init__(self, chance):
        self.chance, self.pick = chance, chance.choice
        self.size = self.pick((2, 3, 3, 3, 3, 4, 4, 4))
        self.ranks = range(self.size)
        self.program = [[] for _ in self.ranks]
        self.slots = [0] * self.size
        # For each rank, a question about its last choice, and lines that wait for a later place.
        self.question = [None] * self.size
        self.postponed = [[] for _ in self.ranks]
        # Races need traffic that meets, so a program has a favourite receiver and few envelopes.
        self.hub = self.pick(self.ranks)
        self.tags = self.pick(((0,), (0,), (0, 1)))
        self.comms = self.pick(((0,), (0,), (0,), (0, 1), (1,)))
        self.nonblocking = self.pick((0, 0.3, 0.5, 0.9))
        self.probing = self.pick((0, 0, 0.2, 0.7))
        self.accesses = self.pick((WINDOW[:2], WINDOW[:2], WINDOW[2:], WINDOW[2:], WINDOW))

    def maybe(self, probability):
        return self.chance.random() < probability

    def other(self, *ranks):
        return self.pick([rank for rank in self.ranks if rank not in ranks])

    def receiver(self):
        return self.hub if self.maybe(0.65) else self.pick(self.ranks)

    def add(self, rank, kind, *fields, **named):
        if kind in ("isend", "issend", "irecv"):
            named["slot"] = self.slots[rank]
            self.slots[rank] += 1
        self.program[rank].append(Op(kind, *fields, **named))

    def envelope(self):
        return self.pick(self.tags), self.pick(self.comms)

    def send(self, rank, dest, tag, comm, guard=ALWAYS):
        kind = "ssend" if self.maybe(0.2) else "send"
        if dest == rank or self.maybe(self.nonblocking / 2):
            kind = "i" + kind
        self.add(rank, kind, dest, tag, comm, guard=guard)

    def receive(self, rank, sender, tag, comm, blocking=False):
        peer = ANY if self.maybe(0.75) else sender
        tag = ANY if self.maybe(0.3) else tag
        if peer == ANY:
            self.question[rank] = Op("source_is", value=self.other(rank))
        if self.maybe(self.probing):
            kind = self.pick(PROBES)
            self.add(rank, kind, peer, tag, comm)
            if kind == "iprobe":
                self.question[rank] = Op("result_is", value=FAILED)
                if self.maybe(0.3):
                    self.add(rank, self.pick(PROBES), peer, tag, comm)
            elif self.maybe(0.5):
                peer = LAST
            self.add(rank, self.pick(("recv", "recv", "mprobe")), peer, tag, comm)
        elif not blocking and self.maybe(self.nonblocking):
            self.add(rank, "irecv", peer, tag, comm)
        else:
            self.add(rank, "mprobe" if self.maybe(0.1) else "recv", peer, tag, comm)

    def message(self):
        dest, envelope = self.receiver(), self.envelope()
        sender = dest if self.maybe(0.03) else self.other(dest)
        self.send(sender, dest, *envelope)
        self.receive(dest, sender, *envelope)

    def race(self):
        dest, envelope = self.receiver(), self.envelope()
        first = self.other(dest)
        for sender in (first, self.other(dest, first) if self.size > 2 else first):
            self.send(sender, dest, *envelope)
            self.receive(dest, sender, *envelope)

    def fan_in(self):
        """Several requests are pending at once, so that a completion call has a choice."""
        dest = self.receiver()
        for _ in range(self.pick((2, 2, 3))):
            sender, envelope = self.other(dest), self.envelope()
            self.send(sender, dest, *envelope)
            self.add(dest, "irecv", self.pick((sender, sender, ANY)), *envelope)
        self.completion()

    def serve(self):
        """A server answers its clients in the order in which it hears from them."""
        server, request, reply = self.receiver(), self.envelope(), self.envelope()
        clients = [rank for rank in self.ranks if rank != server]
        for client in self.chance.sample(clients, min(2, len(clients))):
            self.send(client, server, *request)
            self.receive(server, ANY, *request, blocking=True)
            self.send(server, LAST, *reply)
            self.receive(client, server, *reply)

    def catch_up(self, rank):
        for arguments in self.postponed[rank]:
            self.send(rank, *arguments)
        self.postponed[rank] = []

    def decide(self, rank, question):
        self.catch_up(rank)
        self.program[rank].append(question)

    def branch(self):
        """An earlier choice decides when a message is sent, or who sends it."""
        askers = [rank for rank in self.ranks if self.question[rank]]
        if not askers:
            return self.race()
        rank, envelope = self.pick(askers), self.envelope()
        dest = self.other(rank)
        self.decide(rank, self.question[rank])
        now, otherwise = self.pick(((IF, UNLESS), (UNLESS, IF)))
        self.send(rank, dest, *envelope, now)
        if self.size > 2 and self.maybe(0.4):
            deputy, comm = self.other(rank, dest), self.pick(self.comms)
            self.add(rank, "send", deputy, 0, comm, guard=now)
            self.add(rank, "send", deputy, 1, comm, guard=otherwise)
            self.add(deputy, "recv", rank, ANY, comm)
            self.decide(deputy, Op("tag_is", value=1))
            self.send(deputy, dest, *envelope, IF)
            self.receive(dest, ANY, *envelope)
        else:
            self.postponed[rank].append((dest, *envelope, otherwise))
            self.receive(dest, rank, *envelope)
        if self.size > 2 and self.maybe(0.6):
            self.send(self.other(rank, dest), dest, *envelope)
            self.receive(dest, ANY, *envelope)
        if self.maybe(0.5):
            self.message()
            self.catch_up(rank)

    def completion(self):
        if not any(self.slots):
            return
        rank = self.chance.choices(self.ranks, [slots ** 2 for slots in self.slots])[0]
        slot = self.chance.randrange(self.slots[rank])
        kind = self.pick([*COMPLETIONS, "test", "waitany"])
        for _ in range(self.pick((1, 2, 3) if kind == "test" else (1, 1, 1, 2))):
            self.add(rank, kind, slot=slot if COMPLETIONS[kind] == "one" else 0)
        if kind in MAY_FAIL or COMPLETIONS[kind] in ("any", "some"):
            self.question[rank] = Op("result_is", value=FAILED if kind in MAY_FAIL else 1 << slot)

    def window(self):
        for rank in self.chance.sample(self.ranks, self.pick((1, 2, 2))):
            kind = self.pick(self.accesses)
            cell = 0 if kind in ("update", "get") else self.pick((1, 1, 1, 1, CELLS - 1))
            target = self.hub if self.maybe(0.85) else self.pick(self.ranks)
            self.add(rank, kind, target, cell=cell,
                     value=self.pick((0, 0, 1, 2)) if kind == "swap_if" else 0)
            if kind != "accumulate":
                self.question[rank] = Op("result_is", value=0)

    def barrier(self):
        for rank in self.ranks:
            self.add(rank, "barrier")

    def build(self, with_window):
        parts = {self.message: 5, self.race: 3, self.serve: 1, self.branch: 4, self.barrier: 1,
                 self.fan_in: 2, self.window: 12 * with_window}
        for _ in range(self.pick((2, 3, 3, 4, 5))):
            self.chance.choices(list(parts), list(parts.values()))[0]()
            if self.maybe(0.5):
                self.completion()
        for rank in self.ranks:
            self.catch_up(rank)
            if self.slots[rank]:
                self.add(rank, "waitall")
        return self.program


def fits(ops):
    """More of the same test or window operation would look like a spin loop to --explore."""
    accesses = [(op.kind, op.peer, op.cell) for op in ops if op.kind in WINDOW]
    return (len(ops) <= MAX_LINES and all(op.slot < SLOTS for op in ops)
            and sum(op.kind in MAY_FAIL for op in ops) <= 3
            and all(accesses.count(access) <= 2 for access in accesses))


def generate(seed):
    """One seed in eight gives a program that can deadlock; the others have several outcomes."""
    chance = random.Random(seed)
    # Whether it is to deadlock with buffering, and without. The first sort takes long to find.
    deadlocks = ((True, False) if seed % 64 == 63 else (False, True) if seed % 16 == 15
                 else (seed % 8 == 7,) * 2)
    with_window = chance.random() < 0.25
    # For the same number of runs, many small programs find more than a few large ones.
    limit = chance.choice((6, 6, 6, 12, 12, 24, MAX_OUTCOMES))
    while True:
        program = Builder(chance).build(with_window)
        if not all(map(fits, program)):
            continue
        try:
            unbuffered = search(program, False, limit, MAX_STATES)
            if unbuffered.deadlocks != deadlocks[1]:
                continue
            buffered = search(program, True, limit, MAX_STATES)
        except Unsuitable:
            continue
        count = len(buffered.outcomes | unbuffered.outcomes)
        # A deadlock is of interest only if some runs get past it.
        if buffered.deadlocks == deadlocks[0] and (1 if any(deadlocks) else 2) <= count <= limit:
            return Case(program, buffered, unbuffered)


def encode(program):
    """The file that interpreter.c reads."""
    return "".join(" ".join(map(str, (rank, *op))) + "\n"
                   for rank, ops in enumerate(program) for op in ops)


def describe(program):
    def spell(op):
        names = {ANY: "ANY", LAST: "LAST"}
        peer, tag = names.get(op.peer, op.peer), names.get(op.tag, op.tag)
        words = [("", "if so: ", "if not: ")[op.guard] + op.kind]
        if op.kind in SENDS + RECEIVES + PROBES:
            words += [f"{'to' if op.kind in SENDS else 'from'} {peer} tag {tag} comm {op.comm}"]
        if op.kind in ("isend", "issend", "irecv") or COMPLETIONS.get(op.kind) == "one":
            words += [f"slot {op.slot}"]
        if op.kind in WINDOW:
            words += [f"at {peer} cell {op.cell}"]
        if op.kind in (*DECISIONS, "swap_if"):
            words += [f"value {op.value}"]
        return " ".join(words)

    return "\n".join(f"rank {rank}" + "".join(f"\n  {line}: {spell(op)}"
                                              for line, op in enumerate(ops))
                     for rank, ops in enumerate(program))
