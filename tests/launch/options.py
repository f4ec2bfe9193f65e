"""mpiexec's command line: its own options, other launchers', host files, and mistakes."""
import os
import re
import socket
import sys
from pathlib import Path

from common import TOP, finish, hellos, main, mpiexec, program, run, sorted_lines, start

actor = program("actor")


def count_ranks(*options):
    return len(mpiexec(*options, "echo").splitlines())


def shell(script):
    return ["sh", "-c", script]


def test_counts():
    for flags in (["-n", 3], ["-np", 3], ["--np", 3], ["--np=3"], ["-c", 3], ["-ppn", 3],
                  ["--map-by", "ppr:3:node"], ["-n", 3, "--"]):
        assert count_ranks(*flags) == 3
    assert 1 <= count_ranks() <= len(os.sched_getaffinity(0))
    assert sorted_lines(run("mpirun", "-n", 16, actor, "hello")) == hellos(16)
    assert run(actor, "hello") == "rank 0 of 1\n"


def test_several_programs():
    assert sorted_lines(mpiexec("-usize", 9, actor, "place", ":", "-n", 2, actor, "place")) == [
        f"rank {rank} of 3, program {min(rank, 1)}, universe 9" for rank in range(3)]


def test_arguments_are_untouched():
    words = ["-n", "", "a b", "*", "$HOME", "--help", "%s"]
    assert mpiexec("-n", 1, "printf", r"%s\n", *words).splitlines() == words


def test_variables():
    show = shell("echo $CHALK_RANK/$CHALK_SIZE $A $B $C $D")
    assert sorted_lines(mpiexec("-x", "A=a=1", "-x", "D", "-genv", "B", "b", "-env", "C", "c",
                                *show, ":", "-env", "B=own", *show, env={"D": "d"})) == [
        "0/2 a=1 b c d", "1/2 a=1 own d"]


def test_variables_by_program():
    show = shell("echo $A $B")
    for option in ("-x", "-genv"):
        assert mpiexec("--ordered-output", option, "A=0", option, "A=1", *show, ":", option, "A=2",
                       option, "B=b", *show, ":", *show, ":", "-env", "A", 3, option, "A=4", *show
                       ) == "1 b\n2 b\n1 b\n3 b\n"
    assert mpiexec("--ordered-output", "-x", "A=1", *show, ":", "-x", "A", *show, ":", "-x", "A=",
                   *show, env={"A": "inherited"}) == "1\ninherited\n\n"


def test_config_files():
    text = ("# a job\n\n-genv G g\n  // its parts\n-n 2 -x A=1 ./show one # two\n \t\n"
            "-x 'A=a b' \\ \n# -n 9 \\\n  ./show \"x 'y\" '' ':' c#d e\\ f \\n $A jo\\\nined :"
            " ./show \\\n#left out\n./show last")
    Path("show").write_text('#!/bin/sh\nprintf "%s|" "$G" "$A" "$@"; echo\n')
    Path("show").chmod(0o755)
    for option, contents in (("-configfile", text), ("--app", text + "\n"),
                             ("-configfile", "\ufeff" + text.replace("\n", "\r\n") + " \\"),
                             ("--app", text.replace("\n", "\r"))):
        Path("job").write_bytes(contents.encode())
        assert mpiexec(option, "job", "--ordered-output").splitlines() == [
            "g|1|one|", "g|1|one|", "g|a b|x 'y||:|c#d|e f|\\n|$A|joined|", "g|1|", "g|1|last|"]

    Path("job").write_text(f"{actor} place\n-n 1 {actor} place\n")
    assert sorted_lines(mpiexec("-usize", 9, "-n", 2, "--app=job", ":", actor, "place")) == [
        f"rank {rank} of 4, program {max(rank - 1, 0)}, universe 9" for rank in range(4)]


def test_mistakes_in_config_files():
    for contents, says in ((b"true\r\n\r\n-n x true", 'job:3: -n: "x" is not a number'),
                           (b"true \\\n it's\ntrue", "job:2: a ' is not closed"),
                           (b"-n 2\ntrue", "job:1: no program to run"),
                           (b"-wdir\ntrue", "job:1: -wdir needs FOLDER"),
                           (b"true\n-wdir absent true", "job:2: cannot run in the folder absent"),
                           (b"#\n--app job", "job:2: one configuration file cannot name another"),
                           (b"# nothing\n", "job names no program"), (b"", "job names no program"),
                           ("true".encode("utf-16"), "job:1: this is not plain text")):
        Path("job").write_bytes(contents)
        mpiexec("-configfile", "job", status=125, says=says)
    Path("job").write_text("true\n./absent\n")
    mpiexec("--app", "job", status=127, says="job:2: cannot run ./absent")
    mpiexec("--app", "job", "true", status=125, says='"true" cannot follow it')
    mpiexec("--app", "job", "--app", "job", status=125, says="only one configuration file")
    mpiexec("--app", "absent", status=125, says="cannot open absent")


def test_folders():
    Path("inner").mkdir()
    Path("inner/where").write_text("#!/bin/sh\npwd -P\n")
    Path("inner/where").chmod(0o755)
    inner = f"{Path('inner').resolve()}\n"
    for name in ("where", "./where", "inner/where"):
        assert mpiexec("-n", 1, "-wdir", "inner", name) == inner
    assert mpiexec("-n", 1, "-path", "inner", "where") == f"{Path.cwd()}\n"
    mpiexec("-wdir", "absent", "true", status=125, says="absent: No such file")


def test_binding():
    show = ["--ordered-output", "-n", 2, sys.executable, "-c",
            "import os; print('CPUs', *os.sched_getaffinity(0))"]
    assert mpiexec(*show) == run(*show[3:]) * 2
    mpiexec("--report-bindings", *show, says="rank 1 is not bound")
    job = start("mpiexec", "--bind-to", "hwthread", "--report-bindings", *show)
    cpus = finish(job).split()[1::2]
    assert cpus == re.findall(r"\(CPU (\d+)\)", job.errors)
    assert len(set(cpus)) == min(2, len(os.sched_getaffinity(0)))
    mpiexec("--bind-to", "moon", "true", status=125, says='"moon" is not one of')


def test_other_launchers_options():
    for flags in ("--oversubscribe --allow-run-as-root", "--mca btl self,vader --mca pml ob1",
                  "-mca btl_base_warn_component_unused 0", "--map-by :OVERSUBSCRIBE",
                  "--map-by slot:PE=1 --rank-by core --bind-to none", "--use-hwthread-cpus",
                  "--bind-to core:overload-allowed", "-bind-to socket", "-genvall -ppn 2",
                  "-launcher fork", "-genv I_MPI_PIN off", "--host localhost:8"):
        assert count_ranks(*flags.split(), "-np", 2) == 2, flags


def test_host_lists():
    for flag, hosts, count in (("-host", "localhost", 1), ("-H", "localhost,127.0.0.1", 2),
                               ("--host", f"{socket.gethostname()}:3", 3),
                               ("-hosts", "[::1]:2,me@LOCALHOST", 3)):
        assert count_ranks(flag, hosts) == count
    for hosts in ("node7.invalid", "localhost,node7.invalid:2"):
        mpiexec("-host", hosts, "true", status=125, says='"node7.invalid" is not this machine')
    mpiexec("-host", "node7.invalid", "true", status=125, says="docs/cluster.md")


def test_host_files():
    text = "# this machine\n\nlocalhost slots=2 max_slots=8 # two\n  127.0.0.1:2\t\nlocalhost"
    for flag, contents in (("-hostfile", text), ("-machinefile", text.replace("\n", "\r\n")),
                           ("-f", "\ufefflocalhost slots = 5\r")):
        Path("hosts").write_bytes(contents.encode())
        assert count_ranks(flag, "hosts") == 5
    assert count_ranks("-f", "hosts", "-n", 7) == 7
    for contents, says in ((b"localhost\r\nnode7.invalid\r\n", 'hosts:2: "node7.invalid" is not'),
                           (b"localhost slots=two", 'hosts:1: "two" is not a number'),
                           (b"localhost 4", '"4" follows the host'),
                           ("localhost".encode("utf-16"), "save it as UTF-8")):
        Path("hosts").write_bytes(contents)
        mpiexec("-f", "hosts", "true", status=125, says=says)
    mpiexec("-f", "absent", "true", status=125, says="cannot open absent")
    mpiexec("-f", ".", "true", status=125, says="Is a directory")


def test_mistakes():
    for words, says in (("", "no program to run"), ("true :", "after the colon"),
                        ("-n", "-n needs COUNT"), ("-n 0 true", '"0" is not a number'),
                        ("-n four true", '"four" is not'), ("-n4 true", "did you mean -n 4?"),
                        ("--oversubcribe true", "did you mean --oversubscribe?"),
                        ("--ordered true", "did you mean --ordered-output?"),
                        ("--xyzzyxyzzy true", "--help lists"), ("--mca a", "needs KEY VALUE"),
                        ("--timeout nan true", "not a number of seconds"),
                        ("--tag-output=1 true", "takes no value")):
        mpiexec(*words.split(), status=125, says=says)


def test_help_to_a_full_disk():
    with open("/dev/full", "w") as full:
        mpiexec("--help", stdout=full, status=125, says="No space left")


def test_programs_that_cannot_run():
    Path("hello.c").write_text("int main(void) {}")
    Path("windows.sh").write_bytes(b"#!/bin/sh\r\ntrue\r\n")
    Path("windows.sh").chmod(0o755)
    for name, status, says in (("./absent", 127, "no such program"), ("4", 127, "needs -n"),
                               ("hello.c", 126, "compile it first"), ("/", 126, "directory"),
                               ("./windows.sh", 127, "CRLF")):
        mpiexec("sleep", 100, ":", name, status=status, says=says)


def test_manual_names_every_option():
    assert mpiexec("--version").startswith("mpiexec (Chalk MPI) ")
    page = (TOP / "tools/mpiexec/mpiexec.1").read_text().replace("\\-", "-")
    own, others = page.split(".SH OPTIONS\n")[1].split("\n.SH ")[:2]

    def headings(section):
        return [re.findall(r"(?<![\w-])--?[a-zA-Z][\w-]*", line.replace(r"\fP", " "))
                for line in re.findall(r"^\.T[PQ]\n(.*)", section, re.M)]

    assert sorted(names[0] for names in headings(own)) == sorted(
        re.findall(r"^  (-\S+)", mpiexec("--help"), re.M))
    source = (TOP / "tools/mpiexec/options/table.c").read_text()
    table = source.split(" option_table[] = {")[1].split("\n};")[0]
    known = {name for row in re.findall(r'^    \{((?:"[^"]*"\s*)+)', table, re.M)
             for name in re.findall(r"[\w-]+", row)}
    known.remove("spawn-for")  # for the library alone
    assert {name.lstrip("-") for names in headings(own + others) for name in names} == known


main()
