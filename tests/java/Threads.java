import java.lang.ref.Cleaner;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.*;
import java.util.stream.IntStream;
import mpi.*;

/** The same as tests/checking/other_thread.c, for Java's threads. */
public final class Threads {
    static final long DELAY = 900;
    static final TimeUnit MS = TimeUnit.MILLISECONDS;

    interface Action {
        void run() throws Exception;
    }

    static native void startNativeThread();

    static void receive() {
        MPI.COMM_SELF.recv(new int[1], 1, MPI.INT, 0, 0); // stuck
    }

    static void send() { MPI.COMM_SELF.send(new int[1], 1, MPI.INT, 0, 0); }

    static Runnable thenSend(Action action) {
        return () -> {
            try {
                action.run();
            } catch (Exception error) {
                throw new AssertionError(error);
            }
            send();
        };
    }

    static Thread start(Runnable task) {
        Thread thread = new Thread(task);
        thread.start();
        return thread;
    }

    static Thread startVirtual(Runnable task) throws Exception {
        return (Thread)Thread.class.getMethod("startVirtualThread", Runnable.class)
            .invoke(null, task);
    }

    static void sleep() throws Exception { Thread.sleep(DELAY); }
    static void block() throws Exception { new CountDownLatch(1).await(); }

    static Thread workerOf(ExecutorService pool) throws Exception {
        return pool.submit(Thread::currentThread).get();
    }

    static void wakes_java_sleep() { start(thenSend(Threads::sleep)); }
    static void wakes_java_timed_poll() {
        start(thenSend(() -> new SynchronousQueue<>().poll(DELAY, MS)));
    }
    static void wakes_java_timer() {
        new Timer().schedule(new TimerTask() {
            public void run() { send(); }
        }, DELAY);
    }
    static void wakes_java_scheduled_pool() {
        Executors.newScheduledThreadPool(2).schedule(Threads::send, DELAY, MS);
    }
    static void wakes_java_scheduled_pool_without_core() {
        Executors.newScheduledThreadPool(0).schedule(Threads::send, DELAY, MS);
    }
    static void wakes_java_delayed_future() {
        CompletableFuture.delayedExecutor(DELAY, MS).execute(Threads::send);
    }
    static void wakes_java_task_in_cached_pool() {
        Executors.newCachedThreadPool().execute(thenSend(Threads::sleep));
    }
    static void wakes_java_task_in_common_pool() {
        ForkJoinPool.commonPool().execute(thenSend(Threads::sleep));
    }
    static void wakes_java_end_of_worker() throws Exception {
        workerOf(new ThreadPoolExecutor(0, 1, DELAY, MS, new SynchronousQueue<>(),
                                        work -> new Thread(thenSend(work::run))));
    }
    static void wakes_java_end_of_fork_join_worker() {
        new ForkJoinPool(1, pool -> new ForkJoinWorkerThread(pool) {
            @Override protected void onTermination(Throwable cause) {
                thenSend(() -> {}).run();
            }
        }, null, false, 0, 1, 1, null, DELAY, MS).execute(() -> {});
    }
    static void wakes_java_join_of_worker() throws Exception {
        Thread worker = workerOf(new ThreadPoolExecutor(0, 1, DELAY, MS, new SynchronousQueue<>()));
        start(thenSend(worker::join));
    }
    static void wakes_java_child_process() throws Exception {
        new ProcessBuilder("sleep", "0.9").start().onExit().thenRun(Threads::send);
    }
    static void wakes_java_cleaning_action() {
        Cleaner.create().register(new Object(), thenSend(Threads::sleep));
        System.gc();
    }
    static void wakes_java_collections() {
        start(thenSend(() -> {
            for (long end = System.currentTimeMillis() + DELAY; System.currentTimeMillis() < end;)
                System.gc();
        }));
    }
    static void wakes_virtual_sleep() throws Exception { startVirtual(thenSend(Threads::sleep)); }
    static void wakes_virtual_pinned_sleep() throws Exception {
        startVirtual(thenSend(() -> {
            synchronized (Threads.class) { sleep();
    }
}));
}
static void wakes_virtual_read() throws Exception {
    java.nio.channels.Pipe pipe = java.nio.channels.Pipe.open();
    startVirtual(thenSend(() -> pipe.source().read(java.nio.ByteBuffer.allocate(1))));
    new Timer().schedule(new TimerTask() {
        public void run() {
            try {
                pipe.sink().close();
            } catch (java.io.IOException error) {
                throw new AssertionError(error);
            }
        }
    }, DELAY);
}

static void stuck_java_no_thread() {}
static void stuck_java_latch() { start(thenSend(Threads::block)); }
static void stuck_java_receive() { start(thenSend(Threads::receive)); }
static void stuck_java_join() throws Exception { start(Threads::receive).join(); }
static void stuck_java_idle_timer() { new Timer(); }
static void stuck_java_idle_fixed_pool() throws Exception {
    workerOf(Executors.newFixedThreadPool(2));
}
static void stuck_java_idle_cached_pool() throws Exception {
    workerOf(Executors.newCachedThreadPool());
    start(Threads::receive).join();
}
static void stuck_java_idle_scheduled_pool() throws Exception {
    workerOf(Executors.newScheduledThreadPool(1));
}
static void stuck_java_idle_common_pool() { IntStream.range(0, 10000).parallel().sum(); }
static void stuck_java_idle_reaper() throws Exception {
    new ProcessBuilder("true").start().waitFor();
}
static void stuck_java_idle_cleaner() { Cleaner.create().register(Threads.class, () -> {}); }
static void stuck_java_after_channel() throws Exception {
    java.nio.channels.Pipe.open().sink().write(java.nio.ByteBuffer.allocate(1));
}
static void stuck_virtual_ended() throws Exception {
    startVirtual(() -> java.util.concurrent.locks.LockSupport.parkNanos(1000000)).join();
}
static void stuck_virtual_latch() throws Exception { startVirtual(thenSend(Threads::block)); }
static void stuck_virtual_receive() throws Exception { startVirtual(Threads::receive).join(); }

public static void main(String[] args) throws Exception {
    MPI.Init(args);
    String name = System.getenv("CASE");
    for (java.lang.reflect.Method method : Threads.class.getDeclaredMethods())
        if (method.getName().matches("(wakes|stuck)_" + name))
            method.invoke(null);
    if (!name.matches("(java|virtual)_.*")) {
        System.load(new java.io.File("libother_thread.so").getAbsolutePath());
        startNativeThread();
    }
    receive();
    MPI.Finalize();
    Runtime.getRuntime().halt(0);
}
}
