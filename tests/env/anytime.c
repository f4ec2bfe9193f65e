/* The calls that work before MPI_Init and after MPI_Finalize, from several threads at once. */
#include "tests/check.h"

#include <pthread.h>

#define THREADS 4
#define INFOS 500

static void check_value(MPI_Info info, const char *key, const char *expected)
{
    char value[MPI_MAX_INFO_VAL];
    int length = sizeof value, flag;
    CHECK_OK(MPI_Info_get_string(info, key, &length, value, &flag));
    CHECK_THAT(flag, "%s is absent", key);
    CHECK_STR(value, expected);
    CHECK_EQ(length, strlen(expected) + 1);
}

static void keys_and_values(void)
{
    MPI_Info info, copy;
    char text[MPI_MAX_INFO_KEY] = "xxxxxx";
    int number = 0, flag;
    MPI_Info_create(&info);
    MPI_Info_set(info, "a", "1");
    MPI_Info_set(info, "b", "2");
    MPI_Info_set(info, "c", "three");
    MPI_Info_set(info, "a", "");
    MPI_Info_dup(info, &copy);
    MPI_Info_delete(info, "b");
    check_value(copy, "b", "2");
    check_value(info, "a", "");

    MPI_Info_get_string(info, "c", &number, NULL, &flag);
    CHECK(flag && number == 6);
    number = 3;
    MPI_Info_get_string(info, "c", &number, text, &flag);
    CHECK(number == 6 && memcmp(text, "th\0x", 4) == 0);
    MPI_Info_get(info, "c", 3, text, &flag);
    CHECK(memcmp(text, "thr\0x", 5) == 0);
    MPI_Info_get_string(info, "b", &number, text, &flag);
    CHECK(!flag && number == 6);
    MPI_Info_get_valuelen(info, "c", &number, &flag);
    CHECK_EQ(number, 5);
    MPI_Info_get_nkeys(info, &number);
    MPI_Info_get_nthkey(info, number - 1, text);
    CHECK_STR(text, "c");
    MPI_Info_free(&info);
    MPI_Info_free(&copy);
    CHECK_EQ(info, MPI_INFO_NULL);
}

static void *churn(void *name)
{
    MPI_Info infos[INFOS];
    for (int i = 0; i < INFOS; i++) {
        MPI_Info_create(&infos[i]);
        MPI_Info_set(infos[i], "owner", name);
    }
    for (int i = 0; i < INFOS; i++) {
        CHECK_EQ(MPI_Info_fromint(MPI_Info_toint(infos[i])), infos[i]);
        check_value(infos[i], "owner", name);
        MPI_Info_free(&infos[i]);
    }
    keys_and_values();
    return NULL;
}

static void outside_mpi(void)
{
    static char names[THREADS][2] = {"p", "q", "r", "s"};
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, names[i]);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);

    char text[MPI_MAX_LIBRARY_VERSION_STRING];
    int major, minor, length;
    MPI_Get_version(&major, &minor);
    CHECK(major == 5 && minor == 0);
    MPI_Abi_get_version(&major, &minor);
    CHECK(major == 1 && minor == 0);
    MPI_Get_library_version(text, &length);
    CHECK_CONTAINS(text, "Chalk MPI");
    MPI_Error_string(MPI_ERR_TAG, text, &length);
    CHECK_STR(text, "invalid tag");
    CHECK_EQ(MPI_Comm_fromint(MPI_Comm_toint(MPI_COMM_WORLD)), MPI_COMM_WORLD);

    MPI_Info info;
    MPI_Abi_get_info(&info);
    check_value(info, "mpi_count_size", "8");
    MPI_Info_free(&info);
    MPI_Info_create_env(3, (char *[]){"program", "-x", "y", NULL}, &info);
    check_value(info, "command", "program");
    check_value(info, "argv", "-x y");
    check_value(info, "maxprocs", "2");
    MPI_Info_free(&info);
}

int main(int argc, char **argv)
{
    outside_mpi();
    MPI_Init(&argc, &argv);
    check_value(MPI_INFO_ENV, "command", argv[0]);
    check_value(MPI_INFO_ENV, "argv", "one two");
    check_value(MPI_INFO_ENV, "maxprocs", "2");

    /* MPI_WTIME_IS_GLOBAL: nothing arrives before it was sent. */
    double sent = MPI_Wtime();
    MPI_Bcast(&sent, 1, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    CHECK(MPI_Wtime() >= sent && MPI_Wtick() > 0);
    MPI_Finalize();
    outside_mpi();
    return 0;
}
