/* Finds the line of the Java program that made an MPI call.
 *
 * The JVM's tool interface gives the top frames without making any Java object. What a frame means
 * is worked out once, and kept in a tree.
 */
#include "bindings/java/native.h"

#include <jvmti.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRAMES 8 /* more than the bindings' deepest chain of methods */

struct java_place {
    jvmtiFrameInfo frame;
    bool in_bindings;
    uint64_t site;
};

static jvmtiEnv *tools; /* null if this JVM gives no source lines */
static void *places;
static pthread_mutex_t places_lock = PTHREAD_MUTEX_INITIALIZER;

void sites_start(JavaVM *machine)
{
    jvmtiCapabilities needs = {.can_get_line_numbers = 1, .can_get_source_file_name = 1};
    if ((*machine)->GetEnv(machine, (void **)&tools, JVMTI_VERSION_1_2) != JNI_OK ||
        (*tools)->AddCapabilities(tools, &needs) != JVMTI_ERROR_NONE)
        tools = NULL;
}

static int compare_places(const void *a, const void *b)
{
    return memcmp(a, b, sizeof(jvmtiFrameInfo));
}

/* 0 if the class was compiled without line numbers. */
static int line_of(jvmtiFrameInfo frame)
{
    jint count = 0;
    jvmtiLineNumberEntry *lines = NULL, best = {.start_location = -1};
    (*tools)->GetLineNumberTable(tools, frame.method, &count, &lines);
    for (int i = 0; i < count; i++)
        if (lines[i].start_location <= frame.location &&
            lines[i].start_location > best.start_location)
            best = lines[i];
    (*tools)->Deallocate(tools, (unsigned char *)lines);
    return best.line_number;
}

static void describe(JNIEnv *env, struct java_place *place)
{
    jclass owner;
    char *signature = NULL, *file = NULL, text[512];
    if ((*tools)->GetMethodDeclaringClass(tools, place->frame.method, &owner) != JVMTI_ERROR_NONE)
        return;
    (*tools)->GetClassSignature(tools, owner, &signature, NULL);
    (*tools)->GetSourceFileName(tools, owner, &file);
    place->in_bindings =
        signature && strstr(signature, "Lmpi/") == signature && !strchr(signature + 5, '/');
    if (!place->in_bindings && file) {
        snprintf(text, sizeof text, "%s:%d", file, line_of(place->frame));
        place->site = chalk_intern_site(text);
    }
    (*tools)->Deallocate(tools, (unsigned char *)signature);
    (*tools)->Deallocate(tools, (unsigned char *)file);
    (*env)->DeleteLocalRef(env, owner);
}

static struct java_place place_of(JNIEnv *env, jvmtiFrameInfo frame)
{
    struct java_place place = {.frame = frame};
    struct java_place **known = tfind(&place, &places, compare_places);
    if (known)
        return **known;
    describe(env, &place);
    struct java_place *kept = malloc(sizeof *kept);
    if (kept)
        *kept = place;
    if (kept && !tsearch(kept, &places, compare_places))
        free(kept);
    return place;
}

void set_call_site(JNIEnv *env)
{
    jvmtiFrameInfo frames[FRAMES];
    jint count = 0;
    if (tools) /* skips the native method, and the method of the bindings that called it */
        (*tools)->GetStackTrace(tools, NULL, 2, FRAMES, frames, &count);

    struct java_place place = {.in_bindings = true};
    pthread_mutex_lock(&places_lock);
    for (int i = 0; i < count && place.in_bindings; i++)
        place = place_of(env, frames[i]);
    pthread_mutex_unlock(&places_lock);
    chalk_set_text_site(place.site);
}
