/* The hand-written native methods of mpi.Native, and the way into and out of every MPI call. */
#include "bindings/java/native.h"

#include <stdio.h>
#include <stdlib.h>

static JavaVM *jvm;
static jclass native_class;
static jmethodID raise_method, apply_method;

static bool is_running;

static JNIEnv *this_env(void)
{
    void *env = NULL;
    (*jvm)->GetEnv(jvm, &env, JNI_VERSION_1_8);
    return env;
}

JNIEXPORT jint JNI_OnLoad(JavaVM *machine, void *reserved)
{
    jvm = machine;
    JNIEnv *env = this_env();
    native_class = (*env)->NewGlobalRef(env, (*env)->FindClass(env, "mpi/Native"));
    raise_method = (*env)->GetStaticMethodID(env, native_class, "raise", "(IILjava/lang/String;)V");
    apply_method =
        (*env)->GetStaticMethodID(env, native_class, "apply", "(Ljava/lang/Object;JJIJ)V");
    sites_start(machine);
    threads_start(machine);
    return JNI_VERSION_1_8;
}

static void throw_text(JNIEnv *env, int code, int error_class, const char *text)
{
    jstring message = (*env)->NewStringUTF(env, text);
    if (message)
        (*env)->CallStaticVoidMethod(env, native_class, raise_method, code, error_class, message);
}

void throw_on_error(JNIEnv *env, int error)
{
    if (error == MPI_SUCCESS || (*env)->ExceptionCheck(env))
        return;
    char text[MPI_MAX_ERROR_STRING] = "";
    int length, error_class = MPI_ERR_UNKNOWN;
    PMPI_Error_string(error, text, &length);
    PMPI_Error_class(error, &error_class);
    throw_text(env, error, error_class, text);
}

static bool check_running(JNIEnv *env, const char *name)
{
    if (is_running)
        return true;
    char text[200];
    snprintf(text, sizeof text, "%s was called before MPI.Init or after MPI.Finalize", name);
    throw_text(env, MPI_ERR_OTHER, MPI_ERR_OTHER, text);
    return false;
}

bool enter_call(JNIEnv *env, const char *name)
{
    if (!check_running(env, name))
        return false;
    set_call_site(env);
    return true;
}

jlongArray long_array(JNIEnv *env, int length, const jlong *values)
{
    jlongArray array = (*env)->ExceptionCheck(env) ? NULL : (*env)->NewLongArray(env, length);
    if (array)
        (*env)->SetLongArrayRegion(env, array, 0, length, values);
    return array;
}

/* Programs for MPJ Express use threads without asking, and a race must not crash the JVM. */
JNIEXPORT void Java_mpi_Native_init(JNIEnv *env, jclass owner)
{
    int provided, error = MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided);
    is_running |= error == MPI_SUCCESS;
    throw_on_error(env, error);
}

JNIEXPORT void Java_mpi_Native_finish(JNIEnv *env, jclass owner)
{
    if (!enter_call(env, "MPI_Finalize"))
        return;
    int error = MPI_Finalize();
    is_running = error != MPI_SUCCESS;
    throw_on_error(env, error);
}

JNIEXPORT void Java_mpi_Native_abort(JNIEnv *env, jclass owner, jlong comm, jint code)
{
    set_call_site(env);
    throw_on_error(env, MPI_Abort((MPI_Comm)comm, code));
}

JNIEXPORT jlong Java_mpi_Native_malloc(JNIEnv *env, jclass owner, jlong bytes)
{
    return (jlong)malloc((size_t)bytes);
}

JNIEXPORT void Java_mpi_Native_free(JNIEnv *env, jclass owner, jlong address)
{
    free((void *)address);
}

JNIEXPORT jlong Java_mpi_Native_addressOf(JNIEnv *env, jclass owner, jobject buffer)
{
    return (jlong)(*env)->GetDirectBufferAddress(env, buffer);
}

JNIEXPORT jobject Java_mpi_Native_wrap(JNIEnv *env, jclass owner, jlong address, jlong bytes)
{
    return (*env)->NewDirectByteBuffer(env, (void *)address, bytes);
}

/* The array is pinned only for the copy, which never waits for another rank. */
JNIEXPORT void Java_mpi_Native_copy(JNIEnv *env, jclass owner, jobject array, jlong offset,
                                    jlong address, jlong count, jlong datatype, jlong bytes,
                                    jboolean into_array)
{
    if (!check_running(env, "MPI"))
        return;
    char *elements = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (elements) {
        void *java = elements + offset, *native = (void *)address;
        chalk_copy(into_array ? java : native, into_array ? native : java, count,
                   (MPI_Datatype)datatype, (size_t)bytes);
        (*env)->ReleasePrimitiveArrayCritical(env, array, elements, into_array ? 0 : JNI_ABORT);
    }
}

JNIEXPORT jlong Java_mpi_Native_bytesIn(JNIEnv *env, jclass owner, jintArray words)
{
    MPI_Status status;
    MPI_Count bytes = 0;
    (*env)->GetIntArrayRegion(env, words, 0, MPI_F_STATUS_SIZE, (jint *)&status);
    if (check_running(env, "MPI_Get_count"))
        PMPI_Get_count_c(&status, MPI_BYTE, &bytes);
    return bytes;
}

JNIEXPORT jlong Java_mpi_Native_makeParcel(JNIEnv *env, jclass owner, jbyteArray bytes,
                                           jint readers)
{
    if (!check_running(env, "MPI"))
        return 0;
    jsize length = (*env)->GetArrayLength(env, bytes);
    uint64_t parcel = chalk_parcel_new((size_t)length, readers);
    if (parcel)
        (*env)->GetByteArrayRegion(env, bytes, 0, length, chalk_parcel_contents(parcel));
    return (jlong)parcel;
}

JNIEXPORT void Java_mpi_Native_takeParcel(JNIEnv *env, jclass owner, jlong parcel, jbyteArray bytes)
{
    if (!check_running(env, "MPI"))
        return;
    (*env)->SetByteArrayRegion(env, bytes, 0, (*env)->GetArrayLength(env, bytes),
                               chalk_parcel_contents((uint64_t)parcel));
    chalk_parcel_close((uint64_t)parcel);
}

/* An exception stays pending, and the MPI call throws it when it returns. */
static void apply_op(void *in, void *inout, MPI_Count count, MPI_Datatype datatype, void *function)
{
    JNIEnv *env = this_env();
    if (!(*env)->ExceptionCheck(env))
        (*env)->CallStaticVoidMethod(env, native_class, apply_method, function, (jlong)in,
                                     (jlong)inout, (jint)count, (jlong)datatype);
}

static void drop_reference(void *reference)
{
    JNIEnv *env = this_env();
    if (env)
        (*env)->DeleteGlobalRef(env, reference);
}

JNIEXPORT jlong Java_mpi_Native_createOp(JNIEnv *env, jclass owner, jobject function,
                                         jboolean commute)
{
    MPI_Op op = MPI_OP_NULL;
    if (!enter_call(env, "MPI_Op_create"))
        return 0;
    int error = chalk_create_op(apply_op, commute, (*env)->NewGlobalRef(env, function),
                                drop_reference, &op);
    throw_on_error(env, error);
    return (jlong)op;
}

/* The value of an attribute that Java set is a global reference to its object. */

static int copy_value(void *handle, int keyval, void *context, void *value, void *new_value,
                      int *flag)
{
    JNIEnv *env = this_env();
    *(jobject *)new_value = (*env)->NewGlobalRef(env, value);
    *flag = true;
    return MPI_SUCCESS;
}

static int delete_value(void *handle, int keyval, void *value, void *context)
{
    drop_reference(value);
    return MPI_SUCCESS;
}

JNIEXPORT jint Java_mpi_Native_createKeyval(JNIEnv *env, jclass owner, jint kind)
{
    int keyval = MPI_KEYVAL_INVALID;
    if (!enter_call(env, "createKeyval"))
        return 0;
    int error = chalk_create_keyval((enum chalk_kind)kind, CHALK_POINTER, copy_value, delete_value,
                                    NULL, NULL, &keyval);
    throw_on_error(env, error);
    return keyval;
}

JNIEXPORT void Java_mpi_Native_setAttribute(JNIEnv *env, jclass owner, jint kind, jlong handle,
                                            jint keyval, jobject value)
{
    if (!enter_call(env, "setAttr"))
        return;
    jobject reference = (*env)->NewGlobalRef(env, value);
    int error = chalk_set_attr((enum chalk_kind)kind, (void *)handle, keyval, (MPI_Aint)reference,
                               CHALK_POINTER);
    if (error)
        drop_reference(reference);
    throw_on_error(env, error);
}

/* Gives the object; or, for a keyval that Java did not make, the number in a long[]. */
JNIEXPORT jobject Java_mpi_Native_getAttribute(JNIEnv *env, jclass owner, jint kind, jlong handle,
                                               jint keyval, jboolean holds_object)
{
    MPI_Aint value = 0;
    int flag = false;
    if (!enter_call(env, "getAttr"))
        return NULL;
    int error = chalk_get_attr((enum chalk_kind)kind, (void *)handle, keyval, &value, &flag);
    throw_on_error(env, error);
    if (error || !flag)
        return NULL;
    return holds_object ? (*env)->NewLocalRef(env, (jobject)value)
                        : long_array(env, 1, (jlong[]){value});
}
