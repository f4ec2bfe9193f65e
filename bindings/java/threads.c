/* Tells the library what the JVM knows about its threads, so that idle ones hide no deadlock. */
#include "bindings/java/native.h"
#include "instruments/report/stuck_threads.h"

#include <jvmti.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

#define FRAMES 24 /* more than an idle thread has */

static JavaVM *jvm;
static jvmtiEnv *tools;

static bool starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

/* HotSpot's collectors, compilers and services. One that is missing here only leaves doubt. */
static bool is_internal(const char *name)
{
    static const char *const starts[] = {
        "VM Thread",
        "VM Periodic Tas",
        "Service Thread",
        "Monitor Deflati",
        "Sweeper thread",
        "Attach Listener",
        "C1 CompilerThre",
        "C2 CompilerThre",
        "JVMCI",
        "GC Thread#",
        "G1 ",
        "CMS ",
        "Shenandoah ",
        "StrDedup",
        "StringDedup",
        "ZDirector",
        "ZDriver",
        "ZStat",
        "ZUncommitter",
        "ZUnmapper",
        "ZWorker",
        "XDirector",
        "XDriver",
        "XStat",
        "XUncommitter",
        "XUnmapper",
        "XWorker",
        "RuntimeWorker#",
        "Safepoint Clean",
        "ArchiveWorkerTh",
    };
    for (size_t i = 0; i < LENGTH(starts); i++)
        if (starts_with(name, starts[i]))
            return true;
    return false;
}

static bool is_of_jdk(const char *type)
{
    return starts_with(type, "Ljava/") || starts_with(type, "Ljdk/") || starts_with(type, "Lsun/");
}

/* A stack as text, innermost frame first: "Ljava/lang/Object;wait Ljava/lang/Thread;join ". */
struct stack_trace {
    char text[FRAMES * 128];
    bool is_all_jdk;
};

static void read_trace(JNIEnv *env, const jvmtiStackInfo *stack, struct stack_trace *trace)
{
    *trace = (struct stack_trace){.is_all_jdk = stack->frame_count < FRAMES};
    for (int i = 0; i < stack->frame_count; i++) {
        jmethodID method = stack->frame_buffer[i].method;
        jclass owner = NULL;
        char *type = NULL, *name = NULL;
        bool known = !(*tools)->GetMethodDeclaringClass(tools, method, &owner) &&
                     !(*tools)->GetClassSignature(tools, owner, &type, NULL) &&
                     !(*tools)->GetMethodName(tools, method, &name, NULL, NULL);
        trace->is_all_jdk &= known && is_of_jdk(type);
        size_t length = strlen(trace->text);
        if (known)
            snprintf(trace->text + length, sizeof trace->text - length, "%s%s ", type, name);
        (*tools)->Deallocate(tools, (unsigned char *)type);
        (*tools)->Deallocate(tools, (unsigned char *)name);
        (*env)->DeleteLocalRef(env, owner);
    }
}

/* These wait in the JVM for work that only another thread or a collection makes. */
static bool awaits_work_in_jvm(const struct stack_trace *trace)
{
    return !trace->text[0] ||
           starts_with(trace->text, "Ljava/lang/ref/Reference;waitForReferencePendingList ") ||
           starts_with(trace->text, "Ljava/lang/VirtualThread;takeVirtualThreadListToUnblock ");
}

static bool may_be_joined(jthread thread)
{
    jvmtiMonitorUsage usage;
    if ((*tools)->GetObjectMonitorUsage(tools, thread, &usage))
        return true;
    (*tools)->Deallocate(tools, (unsigned char *)usage.waiters);
    (*tools)->Deallocate(tools, (unsigned char *)usage.notify_waiters);
    return usage.notify_waiter_count > 0;
}

/* A subclass may run the program's code as its thread ends. */
static bool has_class_of_jdk(JNIEnv *env, jthread thread)
{
    char *type = NULL;
    bool found =
        !(*tools)->GetClassSignature(tools, (*env)->GetObjectClass(env, thread), &type, NULL) &&
        is_of_jdk(type);
    (*tools)->Deallocate(tools, (unsigned char *)type);
    return found;
}

/* At its time-out, a cleaner waits again and a pool's worker ends. A queue of delayed tasks would
 * give it one to run. */
static bool is_idle(jthread thread, const struct stack_trace *trace)
{
    static const char *const marks[] = {
        "ReferenceQueue;remove Ljdk/internal/ref/CleanerImpl;run ",
        ";poll Ljava/util/concurrent/ThreadPoolExecutor;getTask ",
        "LockSupport;parkUntil Ljava/util/concurrent/ForkJoinPool;runWorker ",
        "Ljava/util/concurrent/ForkJoinPool;awaitWork ",
    };
    if (!trace->is_all_jdk || strstr(trace->text, "Delay"))
        return false;
    for (size_t i = 0; i < LENGTH(marks); i++)
        if (strstr(trace->text, marks[i]))
            return !may_be_joined(thread);
    return false;
}

/* To the kernel, a thread that waits for the collector or a compiler looks stuck. To the JVM it is
 * runnable, at most in a native method of the JDK's. The state of a virtual thread is not shown, so
 * one that has a carrier must be waiting in MPI. */
static int count_idle_among(JNIEnv *env, const jvmtiStackInfo *stacks, int count,
                            int waiting_in_mpi)
{
    int idle = 0, calling_mpi = 0, carriers = 0;
    jthread own;
    if ((*tools)->GetCurrentThread(tools, &own))
        return -1;
    for (const jvmtiStackInfo *stack = stacks; stack < stacks + count; stack++) {
        struct stack_trace trace;
        read_trace(env, stack, &trace);
        if (strstr(trace.text, "Ljdk/internal/vm/Continuation;run ")) {
            carriers++;
        } else if (stack->state & JVMTI_THREAD_STATE_WAITING_WITH_TIMEOUT) {
            if (!is_idle(stack->thread, &trace) || !has_class_of_jdk(env, stack->thread))
                return -1;
            idle++;
        } else if ((stack->state & JVMTI_THREAD_STATE_IN_NATIVE && !is_of_jdk(trace.text)) ||
                   (*env)->IsSameObject(env, stack->thread, own)) {
            calling_mpi += starts_with(trace.text, "Lmpi/");
        } else if (stack->state & JVMTI_THREAD_STATE_RUNNABLE && !awaits_work_in_jvm(&trace)) {
            return -1;
        }
    }
    return carriers && carriers + calling_mpi > waiting_in_mpi ? -1 : idle;
}

static int ask_jvm(JNIEnv *env, int waiting_in_mpi)
{
    if ((*env)->ExceptionCheck(env) || (*env)->PushLocalFrame(env, 4096) != JNI_OK)
        return -1;
    jvmtiStackInfo *stacks;
    jint count;
    int idle = -1;
    if ((*tools)->GetAllStackTraces(tools, FRAMES, &stacks, &count) == JVMTI_ERROR_NONE) {
        idle = count_idle_among(env, stacks, count, waiting_in_mpi);
        (*tools)->Deallocate(tools, (unsigned char *)stacks);
    }
    (*env)->PopLocalFrame(env, NULL);
    return idle;
}

/* The caller may be a native library's thread, which the JVM does not know. */
static int count_idle(int waiting_in_mpi)
{
    JNIEnv *env;
    if ((*jvm)->GetEnv(jvm, (void **)&env, JNI_VERSION_1_8) == JNI_OK)
        return ask_jvm(env, waiting_in_mpi);
    JavaVMAttachArgs guest = {JNI_VERSION_1_8, "MPI", NULL};
    if ((*jvm)->AttachCurrentThreadAsDaemon(jvm, (void **)&env, &guest) != JNI_OK)
        return -1;
    int idle = ask_jvm(env, waiting_in_mpi);
    return (*jvm)->DetachCurrentThread(jvm) == JNI_OK ? idle : -1;
}

void threads_start(JavaVM *machine)
{
    /* With the inner signals the JVM suspends a thread, and interrupts one in a channel. */
    const struct runtime_threads threads = {
        is_internal, count_idle, .inner_signals = SIGNAL_BIT(SIGUSR2) | SIGNAL_BIT(SIGRTMAX - 2),
        .stop_signals = SIGNAL_BIT(SIGINT) | SIGNAL_BIT(SIGTERM) | SIGNAL_BIT(SIGHUP)};
    jvm = machine;
    if ((*machine)->GetEnv(machine, (void **)&tools, JVMTI_VERSION_1_2) == JNI_OK &&
        !(*tools)->AddCapabilities(tools, &(jvmtiCapabilities){.can_get_monitor_info = 1}))
        chalk_describe_runtime(&threads);
}
