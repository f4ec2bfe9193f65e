#!/bin/bash
# Each language's timers see a message of 50 s, and its sleeps and time-outs still end.
source "$TOP_SRCDIR/tests/check.sh"

run() {
    mpiexec -n 2 --timeout 45 --network 50s,1GB/s "$@"
}

# Each rank prints the seconds that a barrier and 0.4 s of waits took, for each timer.
check_seconds() {
    run "${@:2}" >seconds
    check_equal "$(awk '$1 > 50.39 && $1 < 51.5' seconds | wc -l)" $((2 * $1))
}

case $1 in
c)
    mpicc -I"$TOP_SRCDIR" -pthread "$SRCDIR/clocks.c" -o clocks
    on_one_core run ./clocks
    ;;
c++)
    cat >clocks.cpp <<'END'
#include <condition_variable>
#include <cstdio>
#include <future>
#include <mpi.h>
#include <omp.h>
#include <thread>
using namespace std::chrono;
int main()
{
    MPI_Init(nullptr, nullptr);
    auto steady = steady_clock::now();
    auto system = system_clock::now();
    double omp = omp_get_wtime();
    MPI_Barrier(MPI_COMM_WORLD);
    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    std::promise<int> promise;
    std::this_thread::sleep_for(milliseconds(100));
    std::this_thread::sleep_until(system_clock::now() + milliseconds(100));
    std::condition_variable().wait_for(lock, milliseconds(100), [] { return false; });
    promise.get_future().wait_for(milliseconds(100));
    printf("%f\n%f\n%f\n", duration<double>(steady_clock::now() - steady).count(),
           duration<double>(system_clock::now() - system).count(), omp_get_wtime() - omp);
    MPI_Finalize();
}
END
    mpicxx -fopenmp -pthread clocks.cpp -o clocks
    check_seconds 3 ./clocks
    ;;
fortran)
    cat >clocks.f90 <<'END'
program clocks
    use mpi_f08
    integer(8) :: before, after, rate
    call MPI_Init()
    call system_clock(before, rate)
    call MPI_Barrier(MPI_COMM_WORLD)
    call sleep(1)
    call system_clock(after)
    print *, real(after - before) / rate
    call MPI_Finalize()
end program
END
    mpifort clocks.f90 -o clocks
    check_seconds 1 ./clocks
    ;;
java)
    cat >Clocks.java <<'END'
import java.util.concurrent.*;
import mpi.MPI;

public class Clocks {
    public static void main(String[] arguments) throws Exception {
        MPI.Init(arguments);
        long nanos = System.nanoTime(), millis = System.currentTimeMillis();
        MPI.COMM_WORLD.barrier();
        Thread.sleep(200);
        new LinkedBlockingQueue<Object>().poll(200, TimeUnit.MILLISECONDS);
        ScheduledExecutorService timer = Executors.newScheduledThreadPool(1);
        timer.schedule(() -> {}, 50, TimeUnit.MILLISECONDS).get(40, TimeUnit.SECONDS);
        timer.shutdown();
        System.out.println((System.nanoTime() - nanos) / 1e9);
        System.out.println((System.currentTimeMillis() - millis) / 1e3);
        MPI.Finalize();
    }
}
END
    mpijavac Clocks.java
    check_seconds 2 java Clocks
    ;;
python)
    cat >clocks.py <<'END'
import asyncio, ctypes, sys, threading, time
mpi = ctypes.CDLL(sys.argv[1])
mpi.MPI_Init(None, None)
timers = time.perf_counter, time.time, time.monotonic
before = [timer() for timer in timers]
mpi.MPI_Barrier(ctypes.c_void_p(0x101))
time.sleep(0.2)
assert not threading.Event().wait(0.1)
asyncio.run(asyncio.sleep(0.1))
rang = threading.Event()
threading.Timer(0.05, rang.set).start()
assert rang.wait(40)
for timer, start in zip(timers, before):
    sys.stdout.write(f"{timer() - start}\n")
mpi.MPI_Finalize()
END
    check_seconds 3 python3 clocks.py "$TOP_BUILDDIR/.libs/libmpi_abi.so.1"
    ;;
esac
