"""Generated programs with one planted delay: its rank and its line come first in `losses`.

Usage: planted.py simulated|real
"""

import json
import subprocess
import sys

DELAY = "DELAY;"
STAGE = ("MPI_Comm_rank(comm, &rank); "
         "usleep(rank == slow ? 10000 : rank == (slow + 1) % size && size > 2 ? 8000 : 4000);")
POLL = "usleep(5000); MPI_Iprobe(0, 0, comm, &flag, MPI_STATUS_IGNORE);"
NEXT, PREVIOUS, WORLD = "(rank + 1) % size", "(rank + size - 1) % size", "MPI_COMM_WORLD"
IGNORE, IGNORES = "MPI_STATUS_IGNORE", "MPI_STATUSES_IGNORE"
OTHER = "(slow + 1) % size"
SMALL, LARGE = "4, MPI_INT", "200000, MPI_INT"

COMPLETIONS = {
    "wait": f"MPI_Wait(r, {IGNORE});",
    "waitall": f"MPI_Waitall(1, r, {IGNORES});",
    "waitany": f"MPI_Waitany(1, r, &index, {IGNORE});",
    "waitsome": f"MPI_Waitsome(1, r, &flag, &index, {IGNORES});",
    "test": f"do MPI_Test(r, &flag, {IGNORE}); while (!flag);",
    "testall_naps": f"do {{ usleep(500); MPI_Testall(1, r, &flag, {IGNORES}); }} while (!flag);",
}

# The root is the slow rank where others need its data, and another one where it needs theirs.
BOTH = f"a, {SMALL}, b, {SMALL}"
COLLECTIVES = {
    "Barrier": "", "Bcast": f"a, {SMALL}, slow,", "Scatter": f"{BOTH}, slow,",
    "Gather": f"{BOTH}, {OTHER},", "Allgather": f"{BOTH},", "Alltoall": f"{BOTH},",
    "Gatherv": f"a, 1, MPI_INT, b, ones, places, MPI_INT, {OTHER},",
    "Alltoallv": "a, ones, places, MPI_INT, b, ones, places, MPI_INT,",
    "Reduce": f"a, b, {SMALL}, MPI_SUM, {OTHER},", "Allreduce": f"a, b, {LARGE}, MPI_SUM,",
    "Reduce_scatter_block": f"a, b, {SMALL}, MPI_SUM,",
    "Neighbor_allgather": f"{BOTH},",
}


def collectives():
    for number, (name, arguments) in enumerate(COLLECTIVES.items()):
        ring = "MPI_Cart_create(comm, 1, &size, ones, 0, &comm);" * name.startswith("Neighbor")
        completion = list(COMPLETIONS.values())[number % len(COMPLETIONS)]
        yield name, "imbalance", [ring, DELAY, f"MPI_{name}({arguments} comm);"]
        yield f"I{name}", "imbalance", [
            ring, DELAY, f"MPI_I{name.lower()}({arguments} comm, r);", completion]
        yield f"{name}_init", "imbalance", [
            ring, f"MPI_{name}_init({arguments} comm, MPI_INFO_NULL, r);", "MPI_Start(r);",
            completion, DELAY, "MPI_Start(r);", completion, "MPI_Request_free(r);"]
    yield "split", "imbalance", [DELAY, "MPI_Comm_split(comm, 0, -rank, &comm);"]
    yield "reversed", "imbalance", ["MPI_Comm_split(comm, 0, -rank, &comm);", DELAY,
                                    "MPI_Barrier(comm);"]
    yield "intercomm", "imbalance", [
        "MPI_Comm_split(comm, rank % 2, 0, &comm);",
        f"MPI_Intercomm_create(comm, 0, {WORLD}, 1 - rank % 2, 0, &comm);", DELAY,
        "MPI_Barrier(comm);"]
    yield "file", "imbalance", [
        'MPI_File_open(comm, "data", MPI_MODE_CREATE | MPI_MODE_RDWR, MPI_INFO_NULL, &file);',
        DELAY, f"MPI_File_write_ordered(file, a, {SMALL}, {IGNORE});", "MPI_File_close(&file);"]
    yield "end", "imbalance_at_end", [DELAY]
    # The ranks wait while the slow one does what all have done, but that is not the cause.
    yield "earlier", "imbalance", [DELAY, "MPI_Comm_size(comm, &size);", "usleep(2 * NAP);",
                                   "MPI_Barrier(comm);"]


def pair(slow, other):
    return [f"if (rank == slow) {{ {slow} }}", f"if (rank == {OTHER}) {{ {other} }}"]


def messages():
    send, receive = f"a, {SMALL}, {OTHER}, 0, comm", f"b, {SMALL}, slow, 0, comm"
    take = f"MPI_Recv({receive}, {IGNORE});"
    waits = {
        "recv": take, "probe": f"MPI_Probe(MPI_ANY_SOURCE, 0, comm, {IGNORE}); {take}",
        "iprobe": f"do MPI_Iprobe(slow, 0, comm, &flag, {IGNORE}); while (!flag); {take}",
        "mprobe": f"MPI_Mprobe(slow, 0, comm, &message, {IGNORE}); "
                  f"MPI_Mrecv(b, {SMALL}, &message, {IGNORE});",
        "persistent": f"MPI_Recv_init({receive}, r); MPI_Start(r); MPI_Wait(r, {IGNORE});",
        **{name: f"MPI_Irecv({receive}, r); {text}" for name, text in COMPLETIONS.items()}}
    for name, text in waits.items():
        yield name, "late_sender", [DELAY, *pair(f"MPI_Send({send});", text)]
    yield "partitioned", "late_sender", [
        *pair(f"MPI_Psend_init(a, 1, {SMALL}, {OTHER}, 0, comm, MPI_INFO_NULL, r); MPI_Start(r);",
              f"MPI_Precv_init(b, 1, {SMALL}, slow, 0, comm, MPI_INFO_NULL, r); MPI_Start(r);"),
        DELAY, "if (rank == slow) MPI_Pready(0, r[0]);", COMPLETIONS["wait"]]

    take = f"MPI_Recv(b, {LARGE}, {OTHER}, 0, comm, {IGNORE});"
    for name, text in {
            "ssend": f"MPI_Ssend(a, {SMALL}, slow, 0, comm);",
            "large": f"MPI_Send(a, {LARGE}, slow, 0, comm);",
            "isend": f"MPI_Isend(a, {LARGE}, slow, 0, comm, r); {COMPLETIONS['waitall']}",
            "issend": f"MPI_Issend(a, {SMALL}, slow, 0, comm, r); {COMPLETIONS['test']}"}.items():
        yield name, "late_receiver", [DELAY, *pair(take, text)]

    loop = "for (int step = 0; step < 3; step++) {"
    both = f"a, {SMALL}, {NEXT}, 0, b, {SMALL}, {PREVIOUS}, 0, comm"
    yield "sendrecv", "late_sender", [loop, DELAY, f"MPI_Sendrecv({both}, {IGNORE}); }}"]
    yield "isendrecv", "late_sender", [loop, DELAY, f"MPI_Isendrecv({both}, r);",
                                       COMPLETIONS["wait"], "}"]
    yield "halo", "late_sender", [
        loop, DELAY, f"MPI_Irecv(b, {SMALL}, {PREVIOUS}, 0, comm, r);",
        f"MPI_Isend(a, {SMALL}, {NEXT}, 0, comm, r + 1);", f"MPI_Waitall(2, r, {IGNORES}); }}"]
    yield "relay", "late_sender", [
        f"if (rank != slow) MPI_Recv(b, {SMALL}, {PREVIOUS}, 0, comm, {IGNORE});", DELAY,
        f"if ({NEXT} != slow) MPI_Send(a, {SMALL}, {NEXT}, 0, comm);"]


def shared_work():
    """All ranks also work for longer than the delay, and end that with different calls."""
    work, take = "usleep(3 * NAP / 2);", f"MPI_Recv(b, {SMALL}, {{}}, 0, comm, {IGNORE});"
    yield "gather", "late_sender", [
        DELAY, work, f"if (rank != {OTHER}) MPI_Send(a, {SMALL}, {OTHER}, 0, comm);",
        f"else for (int i = 1; i < size; i++) {take.format('MPI_ANY_SOURCE')}"]
    yield "in_place", "imbalance", [
        DELAY, work,
        f"if (rank == {OTHER}) MPI_Reduce(MPI_IN_PLACE, b, {SMALL}, MPI_SUM, rank, comm);",
        f"else MPI_Reduce(a, b, {SMALL}, MPI_SUM, {OTHER}, comm);"]
    # Only the slowest stage sets the pace, though the stage after it is slower than the rest too.
    place = "(rank - slow + 1 + size) % size"
    yield "pipeline", "late_sender", [
        "for (int item = 0; item < 20; item++) {",
        f"if (size > 2 ? {place} : rank != slow) {take.format(PREVIOUS)}", STAGE,
        f"if (size > 2 ? {place} < size - 1 : rank == slow)",
        f"MPI_Send(a, {SMALL}, {NEXT}, 0, comm); }}"]
    yield "polls_give_up", "imbalance", [
        "for (int i = 0; i < (rank == slow ? 40 : 10); i++) {", POLL, "} MPI_Barrier(comm);"]
    yield "long_ago", "late_sender", [DELAY, "for (int i = 0; i < 3000; i++)", *pair(
        f"MPI_Sendrecv_replace(a, {SMALL}, {OTHER}, 0, {OTHER}, 0, comm, {IGNORE});",
        f"for (int i = 0; i < 3000; i++) "
        f"MPI_Sendrecv_replace(a, {SMALL}, slow, 0, slow, 0, comm, {IGNORE});")]


def windows():
    make = "MPI_Win_create(b, 400, 4, MPI_INFO_NULL, comm, &win); MPI_Comm_group(comm, &group);"
    free, put = "MPI_Win_free(&win);", f"MPI_Put(a, 1, MPI_INT, {NEXT}, rank, 1, MPI_INT, win);"
    fence, barrier = "MPI_Win_fence(0, win);", "MPI_Barrier(comm);"
    post, start = "MPI_Win_post(group, 0, win);", "MPI_Win_start(group, 0, win);"
    complete, wait = "MPI_Win_complete(win);", "MPI_Win_wait(win);"
    yield "fence", "imbalance", [make, fence, put, DELAY, fence, free]
    yield "post", "late_partner", [make, DELAY, post, start, put, complete, wait, free]
    yield "complete", "late_partner", [make, post, start, put, DELAY, complete, wait, free]
    yield "win_test", "late_partner", [make, post, start, DELAY, complete,
                                       "do MPI_Win_test(win, &flag); while (!flag);", free]
    locks = {kind: (f"MPI_Win_lock(MPI_LOCK_{kind.upper()}, 1, 0, win);", "MPI_Win_unlock(1, win);")
             for kind in ("exclusive", "shared")}
    locks["all"] = "MPI_Win_lock_all(0, win);", "MPI_Win_unlock_all(win);"
    for held, wanted in [("exclusive", each) for each in locks] + [("shared", "exclusive"),
                                                                   ("all", "exclusive")]:
        yield f"{held}_{wanted}", "lock", [
            make, f"if (rank == slow) {locks[held][0]}", barrier,
            f"if (rank != slow) {locks[wanted][0]}", DELAY,
            f"if (rank == slow) {locks[held][1]} else {locks[wanted][1]}", free]


def real_time_only():
    yield "no_progress", "no_progress", [
        f"MPI_Iallreduce(a, b, {LARGE}, MPI_SUM, comm, r);", DELAY, COMPLETIONS["wait"]]
    # A datatype with gaps can be read only by its own rank.
    yield "absent_sender", "no_progress", [
        "MPI_Type_vector(100000, 1, 2, MPI_INT, &type); MPI_Type_commit(&type);",
        *pair(f"MPI_Isend(a, 1, type, {OTHER}, 0, comm, r);",
              f"MPI_Irecv(b, {LARGE}, slow, 0, comm, r);"), DELAY, COMPLETIONS["wait"]]
    yield "full_inbox", "late_receiver", [DELAY, *pair(
        f"for (int i = 0; i < 2000; i++) MPI_Recv(b, {SMALL}, {OTHER}, 0, comm, {IGNORE});",
        f"for (int i = 0; i < 2000; i++) MPI_Send(a, {SMALL}, slow, 0, comm);")]


HEAD = """#include <mpi.h>
#include <stdlib.h>
#include <unistd.h>
#define NAP 100000
#define DELAY MPI_Comm_rank(MPI_COMM_WORLD, &rank); usleep(rank == slow ? NAP : 0)
static int a[200000], b[200000], ones[64], places[64], rank, size, slow, flag, index_;
#define index index_
static MPI_Request r[2] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL};
static MPI_Comm comm; static MPI_Win win; static MPI_Group group; static MPI_File file;
static MPI_Message message; static MPI_Datatype type;
int main(int argc, char **argv) {
MPI_Init(&argc, &argv); comm = MPI_COMM_WORLD; slow = atoi(argv[2]);
MPI_Comm_rank(comm, &rank); MPI_Comm_size(comm, &size);
for (int i = 0; i < 64; i++) ones[i] = 1, places[i] = i;
switch (atoi(argv[1])) {"""

is_simulated = sys.argv[1] == "simulated"
cases = [*collectives(), *messages(), *windows(),
         *(shared_work() if is_simulated else real_time_only())]
lines, planted_at = HEAD.splitlines(), []
for number, (_, _, body) in enumerate(cases):
    lines.append(f"case {number}:")
    planted_at.append(next(number for number, line in enumerate(body, len(lines) + 1)
                           if line in (DELAY, STAGE, POLL)))
    lines += [*body, "break;"]
with open("planted.c", "w") as source:
    print(*lines, "}", "return MPI_Finalize(); }", sep="\n", file=source)
subprocess.run("mpicc -w planted.c -o planted".split(), check=True)

failures = []
for number, (name, kind, _) in enumerate(cases):
    for ranks in (2, 5, 16) if is_simulated else ((2, 3, 4, 8)[number % 4],):
        slow = (number + ranks // 2) % ranks
        options = "--simulate" * is_simulated if ranks != 5 else "--network 20us,10GB/s"
        command = (f"mpiexec -n {ranks} {options} --trace run.json --report report.json "
                   f"./planted {number} {slow}")
        result = subprocess.run(command.split(), capture_output=True, text=True)
        assert result.returncode == 0, (name, command, result)
        with open("report.json") as file:
            losses = json.load(file)["losses"]
        # What else runs on this machine is a true cause too, and not the test's to plant.
        first = next((each for each in losses if each["kind"] != "too_few_cores"), {})
        if ((first.get("kind"), first.get("caused_by"), first.get("places", [])[:1]) !=
                (kind, [slow], [f"planted.c:{planted_at[number]}"]) or first["seconds"] < 0.05):
            failures.append((name, command, planted_at[number], losses[:2]))
        assert [each["seconds"] for each in losses] == sorted(
            (each["seconds"] for each in losses), reverse=True)
        assert not is_simulated or first == (losses or [{}])[0], "simulated ranks lack no core"
print(*failures, sep="\n")
assert not failures
