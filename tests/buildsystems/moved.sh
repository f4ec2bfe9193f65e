#!/bin/bash
# An installation works after a move, through links, and in a folder with an awkward name.
source "$TOP_SRCDIR/tests/check.sh"

prefix="$PWD/it's moved, to here"
make -s -C "$TOP_BUILDDIR" install prefix=/opt/chalk DESTDIR="$PWD/a stage" >install.log
cp -a "a stage"/opt/chalk "$prefix"
make -s -C "$TOP_BUILDDIR" uninstall prefix=/opt/chalk DESTDIR="$PWD/a stage" >uninstall.log
check_equal "$(find "a stage" ! -type d)" ""
check_equal "$(grep -rlI /opt/chalk "$prefix" || true)" ""

mkdir links
ln -sr "$prefix"/bin/* links
PATH=$PWD/links:${PATH#*:}

if [ "${1-}" = java ]; then
    cat >Size.java <<'END'
import mpi.*;
public class Size {
    public static void main(String[] arguments) throws MPIException {
        MPI.Init(arguments);
        System.out.println(MPI.COMM_WORLD.getSize() + " " + MPI.class.getResource("MPI.class"));
        MPI.Finalize();
    }
}
END
    mpijavac -J-XX:TieredStopAtLevel=1 Size.java
    check_equal "$(mpiexec -n 2 java Size | grep -c '^2 .*here/lib/mpi.jar')" 2
    exit
fi

cat >probe.c <<'END'
#define _GNU_SOURCE
#include "instruments/simulation/timer_hooks.h"
#include <dlfcn.h>
#include <mpi.h>
#include <stdio.h>
int main(void)
{
    double value = 0;
    MPI_Init(NULL, NULL);
    puts(dlsym(RTLD_DEFAULT, TIMERS_ATTACHER) ? "timers" : "none");
    MPI_Bcast(&value, 1, MPI_INT, 0, MPI_COMM_WORLD);
    return MPI_Finalize();
}
END
check_contains "$(mpicc -I"$TOP_SRCDIR" probe.c -o probe -ldl 2>&1)" "probe.c:11: warning: MPI_Bcast"
check_contains "$(ldd probe)" "$prefix/lib/libmpi_abi.so.1"
check_equal "$(mpirun --simulate -n 2 ./probe | xargs)" "timers timers"

eval "$(mpicc -show "$TOP_SRCDIR/examples/swap.c" -o swap)"
check_contains "$(mpiexec -n 2 ./swap 2>&1 || true)" "swap.c:"

# Without mpiexec, the library finds one to write its report.
cat >early.c <<'END'
#include <mpi.h>
int main(void) { return MPI_Init(0, 0); }
END
eval "$(mpicc -showme:command) -g early.c $(mpicc -show-compile-info) -lmpi $(mpicc -show-link-info)"
check_contains "$(PATH=/nowhere ./a.out 2>&1 || true)" "early.c:2"
