/* Counts the Java program's own threads, so that those of the JVM do not hide a deadlock. */
#include "bindings/java/native.h"

#include <jvmti.h>
#include <limits.h>
#include <string.h>

static JavaVM *jvm;
static jvmtiEnv *tools;

/* The JVM keeps all its threads but two in the topmost group. A thread that has ended has none. */
static bool belongs_to_program(jthread thread)
{
    jvmtiThreadInfo info = {0};
    jvmtiThreadGroupInfo group = {0};
    if ((*tools)->GetThreadInfo(tools, thread, &info) != JVMTI_ERROR_NONE)
        return true;
    if (info.thread_group)
        (*tools)->GetThreadGroupInfo(tools, info.thread_group, &group);
    bool belongs = group.parent && strcmp(info.name, "Common-Cleaner") != 0 &&
                   strcmp(info.name, "DestroyJavaVM") != 0;
    (*tools)->Deallocate(tools, (unsigned char *)info.name);
    (*tools)->Deallocate(tools, (unsigned char *)group.name);
    return belongs;
}

static int count_threads(void)
{
    JNIEnv *env;
    jthread *threads;
    jint all = 0;
    if ((*jvm)->GetEnv(jvm, (void **)&env, JNI_VERSION_1_8) != JNI_OK ||
        (*env)->PushLocalFrame(env, 1) != JNI_OK)
        return INT_MAX;
    int count = INT_MAX;
    if ((*tools)->GetAllThreads(tools, &all, &threads) == JVMTI_ERROR_NONE) {
        count = 0;
        for (int i = 0; i < all; i++)
            count += belongs_to_program(threads[i]);
        (*tools)->Deallocate(tools, (unsigned char *)threads);
    }
    (*env)->PopLocalFrame(env, NULL);
    return count;
}

void threads_start(JavaVM *machine)
{
    jvm = machine;
    if ((*machine)->GetEnv(machine, (void **)&tools, JVMTI_VERSION_1_2) == JNI_OK)
        chalk_set_thread_counter(count_threads);
}
