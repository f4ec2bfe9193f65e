/* The first rank to meet a case speaks for all. */
#include "instruments/simulation/remarks.h"

#include "instruments/report/records.h"
#include "instruments/simulation/records.h"

#include <stdio.h>
#include <unistd.h>

void remark(enum remark kind, const char *sentence)
{
    uint64_t made, bit = UINT64_C(1) << kind;
    do
        if ((made = load_acquire(&agenda->remarks)) & bit)
            return;
    while (!compare_swap(&agenda->remarks, made, made | bit));
    dprintf(STDERR_FILENO, "Chalk MPI: --simulate: %s %s.\n", process_name(self->index).text,
            sentence);
}
