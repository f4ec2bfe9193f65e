"""What a small MPI program may do, found by brute force from the standard's rules.

A program is a list of operations for each rank. interpreter.c gives them their meaning in MPI calls
and spells observations the same way. Each starts with the number of the line that made it:

    3:got1.0    the message that line 0 of rank 1 sent
    3:saw1/0    a probe found a message from rank 1 with tag 0
    3:done5     the call completed the requests in this bit mask
    3:failed    a test or an MPI_Iprobe found nothing
    3:read7     a value from the window
"""

from collections import namedtuple
from itertools import combinations
from math import factorial, inf

ANY = -1
LAST = -2  # As a peer: the source of the last status. The line is skipped if there was none.
FAILED = -1
SLOTS = 4  # Requests are started in the order of their slots, and no slot is used twice.
CELLS = 3  # At each rank. Cell 0 is for MPI_Get and MPI_Put, the others for atomic operations.
ALWAYS, IF, UNLESS = range(3)

SENDS = ("send", "ssend", "isend", "issend")
RECEIVES = ("recv", "mprobe", "irecv")
PROBES = ("probe", "poll_iprobe", "iprobe")
# What each call completes: the request in its slot, or all, any one or some of the rank's.
COMPLETIONS = {prefix + suffix: suffix or "one" for prefix in ("wait", "test", "poll_test")
               for suffix in ("", "all", "any", "some")} | {"round_robin": "any"}
MAY_FAIL = ("test", "testall", "testany", "testsome", "iprobe")
WINDOW = ("update", "get", "fetch_sum", "fetch_replace", "fetch_no_op", "swap_if", "accumulate")
# Each sets the condition of later IF and UNLESS lines, by comparing one register with a value.
DECISIONS = ("source_is", "tag_is", "result_is")
KINDS = (*SENDS, *RECEIVES, *PROBES, *COMPLETIONS, *WINDOW, *DECISIONS, "barrier")

Op = namedtuple("Op", "kind peer tag comm slot cell value guard", defaults=[0] * 7)
# A synchronous message names its request's slot. `found` has the peers of the probes that saw it.
Message = namedtuple("Message", "sender line dest tag comm slot found")
Receive = namedtuple("Receive", "peer tag comm")
Done = namedtuple("Done", "message")
SENDING = "sending"
# The extra request is that of a blocking call, which is always the last one posted.
Rank = namedtuple("Rank", "line source tag result condition requests unmatched cells seen",
                  defaults=(0, -1, -1, 0, False, (None,) * (SLOTS + 1), (), (0,) * CELLS, ""))
Behaviour = namedtuple("Behaviour", "outcomes deadlocks exercised")


class Unsuitable(Exception):
    """The program is too large, or --explore makes no promise about it."""


def put(items, index, item):
    return (*items[:index], item, *items[index + 1:])


def advance(rank, **changes):
    return rank._replace(line=rank.line + 1, **changes)


def observe(rank, text, **changes):
    return rank._replace(seen=f"{rank.seen}{rank.line}:{text} ", **changes)


def fail(rank):
    return advance(observe(rank, "failed", result=FAILED))


def matches(receive, message):
    return (receive.peer in (ANY, message.sender) and receive.tag in (ANY, message.tag)
            and receive.comm == message.comm)


def available(state, me, receive, earlier):
    """The messages that a receive can get now, given the requests posted before it."""
    for sender in state:
        # Messages do not overtake, and neither do receives.
        first = next((m for m in sender.unmatched if m.dest == me and matches(receive, m)), None)
        if first and not any(isinstance(r, Receive) and matches(r, first) for r in earlier):
            yield first


def matchings(state, me):
    requests = state[me].requests
    for slot, receive in enumerate(requests):
        if isinstance(receive, Receive):
            for message in available(state, me, receive, requests[:slot]):
                done = Done(message._replace(found=frozenset()))
                after = put(state, me, state[me]._replace(requests=put(requests, slot, done)))
                sender = after[message.sender]
                left = tuple(m for m in sender.unmatched if m != message)
                sender = sender._replace(unmatched=left)
                if message.slot is not None:
                    completed = put(sender.requests, message.slot, Done(None))
                    sender = sender._replace(requests=completed)
                yield put(after, message.sender, sender)


def collect(rank, slots):
    for slot in slots:
        if message := rank.requests[slot].message:
            rank = observe(rank, f"got{message.sender}.{message.line}", source=message.sender,
                           tag=message.tag)
        rank = rank._replace(requests=put(rank.requests, slot, None))
    return rank


def start(rank, me, op, buffered):
    """MPI_Mprobe with its MPI_Mrecv right behind it matches just as MPI_Recv does."""
    slot = op.slot if op.kind.startswith("i") else SLOTS
    if op.kind in RECEIVES:
        request = Receive(op.peer, op.tag, op.comm)
    else:
        at_once = buffered and op.kind in ("send", "isend")
        request = Done(None) if at_once else SENDING
        message = Message(me, rank.line, op.peer, op.tag, op.comm, None if at_once else slot,
                          frozenset())
        rank = rank._replace(unmatched=(*rank.unmatched, message))
    rank = rank._replace(requests=put(rank.requests, slot, request))
    return rank if slot == SLOTS else advance(rank)


def complete(rank, op):
    what = COMPLETIONS[op.kind]
    active = [slot for slot in ([op.slot] if what == "one" else range(SLOTS))
              if rank.requests[slot]]
    done = [slot for slot in active if isinstance(rank.requests[slot], Done)]
    if not active or what in ("one", "all"):
        choices = [active] if done == active else []
    else:
        sizes = [1] if what == "any" else range(1, len(done) + 1)
        choices = [slots for size in sizes for slots in combinations(done, size)]
    for slots in choices:
        mask = sum(1 << slot for slot in slots)
        after = collect(observe(rank, f"done{mask}", result=mask), slots)
        # Each test of a round may fail, so the loop is one MPI_Waitany after another.
        yield after if op.kind == "round_robin" and len(active) > 1 else advance(after)
    if active and op.kind in MAY_FAIL:
        yield fail(rank)


def probe(state, me, op):
    rank = state[me]
    visible = list(available(state, me, op, rank.requests))
    known = [m for sender in state for m in sender.unmatched
             if m.found and m.dest == me and matches(op, m)]
    again = [m for m in known if op.peer == ANY and ANY in m.found]
    if len(again) > 1 or any(m not in visible for m in known):
        raise Unsuitable("it is open which message a probe finds again")
    for message in again or visible:
        seen = observe(rank, f"saw{message.sender}/{message.tag}", source=message.sender,
                       tag=message.tag, result=1)
        after = put(state, me, advance(seen))
        sender = after[message.sender]
        marked = put(sender.unmatched, sender.unmatched.index(message),
                     message._replace(found=message.found | {op.peer}))
        yield put(after, message.sender, sender._replace(unmatched=marked))
    if op.kind in MAY_FAIL and not known:
        yield put(state, me, fail(rank))


def access(state, me, op):
    """Nothing blocks within an epoch, and the locks keep conflicting ones apart: it is one step."""
    old = state[op.peer].cells[op.cell]
    new = {"update": 5 * old + me + 1, "get": old, "fetch_no_op": old, "fetch_sum": old + me + 1,
           "accumulate": old + me + 1, "fetch_replace": me + 1,
           "swap_if": me + 1 if old == op.value else old}[op.kind]
    rank = state[me] if op.kind == "accumulate" else observe(state[me], f"read{old}", result=old)
    state = put(state, me, advance(rank))
    target = state[op.peer]
    return put(state, op.peer, target._replace(cells=put(target.cells, op.cell, new)))


def steps(state, me, op, buffered, exercised):
    """Returns the states after a rank's next step, and whether that step is its own affair."""
    rank = state[me]
    if (op.guard != ALWAYS and rank.condition != (op.guard == IF)
            or op.peer == LAST and rank.source < 0):
        exercised.add("skipped line")
        return [put(state, me, advance(rank))], True
    exercised.add(op.kind)
    if op.peer == LAST:
        exercised.add("last source")
        op = op._replace(peer=rank.source)
    if op.kind in DECISIONS:
        condition = getattr(rank, op.kind.removesuffix("_is")) == op.value
        return [put(state, me, advance(rank, condition=condition))], True
    if op.kind in SENDS + RECEIVES:
        if not rank.requests[SLOTS]:
            return [put(state, me, start(rank, me, op, buffered))], True
        if isinstance(rank.requests[SLOTS], Done):
            return [put(state, me, advance(collect(rank, [SLOTS])))], True
    if op.kind in COMPLETIONS:
        return [put(state, me, after) for after in complete(rank, op)], False
    if op.kind in PROBES:
        return list(probe(state, me, op)), False
    if op.kind in WINDOW:
        return [access(state, me, op)], False
    return [], False


def successors(program, state, buffered, exercised):
    ops = [ops[rank.line] if rank.line < len(ops) else None for ops, rank in zip(program, state)]
    result = []
    for me, op in enumerate(ops):
        if op:
            states, private = steps(state, me, op, buffered, exercised)
            # The only shortcut. Such a step takes no choice from anyone, because a match may still
            # come as late as it likes, and a test may still fail.
            if private:
                return states
            result += states
    for me in range(len(state)):
        result += matchings(state, me)
    if all(op and op.kind == "barrier" for op in ops):
        result.append(tuple(advance(rank) for rank in state))
    return result


def uses_window(program):
    return any(op.kind in WINDOW for ops in program for op in ops)


def outcome(program, state):
    cells = "cells" + ",".join(["%d"] * CELLS) + " "
    return "".join(rank.seen + (cells % rank.cells if uses_window(program) else "") + "| "
                   for rank in state).strip()


def search(program, buffered, max_outcomes=inf, max_states=inf):
    """`buffered` says whether all standard sends complete at once, or none does."""
    pending = [(Rank(),) * len(program)]
    visited, outcomes, exercised, deadlocks = set(pending), set(), set(), False
    while pending:
        state = pending.pop()
        if all(rank.line == len(ops) for ops, rank in zip(program, state)):
            assert not any(any(rank.requests) for rank in state), "a request is left over"
            outcomes.add(outcome(program, state))
            continue
        following = successors(program, state, buffered, exercised)
        deadlocks |= not following
        for after in following:
            if after not in visited:
                visited.add(after)
                pending.append(after)
        if len(outcomes) > max_outcomes or len(visited) > max_states:
            raise Unsuitable("too large")
    return Behaviour(outcomes, deadlocks, exercised)


def check_known_counts():
    """Holds the model to programs whose outcomes can be counted on paper."""
    def expect(buffered, unbuffered, *program, deadlocks=(False, False)):
        found = [search(program, True), search(program, False)]
        assert [len(b.outcomes) for b in found] == [buffered, unbuffered], (program, found)
        assert tuple(b.deadlocks for b in found) == deadlocks, (program, found)

    send, take, finish = Op("send", 0), Op("recv", ANY), Op("waitall")
    post = [Op("irecv", ANY), Op("irecv", ANY, slot=1)]
    named = [Op("irecv", 1), Op("irecv", 2, slot=1)]
    for n in (1, 2, 3):
        expect(factorial(n), factorial(n), [take] * n, *[[send]] * n)
        expect(factorial(n), factorial(n), *[[Op("update", 0)]] * n)
        expect(factorial(n), factorial(n), *[[Op("fetch_sum", 0, cell=1)]] * n)
        expect(n, n, *[[Op("swap_if", 0, cell=1)]] * n)
        expect(1, 1, *[[Op("accumulate", 0, cell=1)]] * n)
        expect(n + 1, n + 1, [post[0], *[Op("test")] * n, finish], [send])
    # Neither messages nor receives overtake: 4! / (2! 2!) orders, and then just one.
    expect(6, 6, [take] * 4, [send] * 2, [send] * 2)
    expect(1, 1, [*post, finish], [send] * 2)
    # Only a buffered message can be overtaken by one that it comes before.
    relay = [Op("recv", 1), send]
    expect(2, 1, [take] * 2, [send, Op("send", 2)], relay)
    expect(1, 1, [take] * 2, [Op("ssend", 0), Op("send", 2)], relay)
    # A wildcard stays open across a barrier, and after a later message of another tag has come.
    expect(2, 2, [post[0], Op("barrier"), take, finish],
           [Op("isend", 0), Op("barrier"), finish], [Op("barrier"), send])
    expect(2, 1, [post[0], Op("recv", 1, 1), Op("send", 2), take, finish],
           [send, Op("send", 0, 1)], [Op("recv", 0), send])
    for kind, count in (("waitany", 2), ("testany", 3), ("waitsome", 3), ("testsome", 4),
                        ("testall", 2), ("poll_testall", 1), ("round_robin", 2)):
        expect(count, count, [*named, Op(kind), finish], [send], [send])
    look, peek = Op("probe", ANY), Op("iprobe", ANY)
    expect(2, 2, [look, Op("recv", LAST), take], [send], [send])
    expect(4, 4, [look, take, take], [send], [send])
    expect(4, 4, [look, look, peek, take, take], [send], [send])
    expect(6, 6, [peek, take, take], [send], [send])
    expect(2, 2, [post[0], look, take, finish], [send], [send])
    expect(1, 0, [Op("send", 1), take], [send, take], deadlocks=(False, True))
    expect(1, 1, [take, Op("recv", 1)], [send], [send], deadlocks=(True, True))
    expect(1, 0, [], [send], deadlocks=(False, True))
