/* Prints the rows of the table in docs/settings.md, from the library's own table. */
#include "tests/check.h"

static void print_amount(MPI_Count amount)
{
    const char *unit = " KMG";
    for (; amount > 0 && amount % 1024 == 0 && unit[1]; amount /= 1024)
        unit++;
    printf("%lld%.*s", (long long)amount, *unit != ' ', unit);
}

int main(void)
{
    int provided, settings;
    MPI_T_init_thread(MPI_THREAD_SINGLE, &provided);
    MPI_T_cvar_get_num(&settings);
    for (int i = 0; i < settings; i++) {
        char name[100], help[1000];
        int name_length = sizeof name, help_length = sizeof help, count;
        MPI_T_cvar_handle handle;
        MPI_Count value;
        CHECK_EQ(MPI_T_cvar_get_info(i, name, &name_length, NULL, NULL, NULL, help, &help_length,
                                     NULL, NULL),
                 MPI_SUCCESS);
        MPI_T_cvar_handle_alloc(i, NULL, &handle, &count);
        CHECK_EQ(MPI_T_cvar_read(handle, &value), MPI_SUCCESS);
        MPI_T_cvar_handle_free(&handle);
        printf("| `%s` | ", name);
        print_amount(value);
        printf(" | %s |\n", help);
    }
    MPI_T_finalize();
    return 0;
}
