#include "instruments/check/shadow.h"

bool program_has_hooks;

void shadow_mark_loan(const struct buffer *buffer, bool mpi_writes, int step)
{
    (void)buffer, (void)mpi_writes, (void)step;
}
