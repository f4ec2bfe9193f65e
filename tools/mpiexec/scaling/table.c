/* The runs' figures, for people and for programs. */
#include "tools/mpiexec/scaling/scaling.h"
#include "tools/mpiexec/scaling/series.h"
#include "tools/mpiexec/trace/run.h"

#include <string.h>

const char *const loss_names[LOSSES] = {"imbalance", "serialisation", "transfer", "extra work"};
static const char *const loss_keys[LOSSES] = {"imbalance", "serialisation", "transfer",
                                              "extra_work"};

static int percent(double part)
{
    return (int)(part * 100 + (part < 0 ? -0.5 : 0.5));
}

void table_print(FILE *file)
{
    fprintf(file, "mpiexec: %s scaling, in simulated time", series->is_weak ? "weak" : "strong");
    if (series->runs[0].ranks > 1)
        fprintf(file, ", taking the run on %d ranks as perfect", series->runs[0].ranks);
    fputs("\n\n  ranks      time  speed-up  efficiency  lost to:", file);
    for (enum loss loss = 0; loss < LOSSES; loss++)
        fprintf(file, "  %s", loss_names[loss]);
    for (const struct measured_run *run = series->runs; run < series->runs + series->count; run++) {
        fprintf(file, "\n  %5d %9s %9.2f %10d%%          ", run->ranks,
                name_duration((uint64_t)run->ns).text, speedup_of(run),
                percent(efficiency_of(run)));
        for (enum loss loss = 0; loss < LOSSES; loss++)
            fprintf(file, " %*d%%", (int)strlen(loss_names[loss]), percent(loss_of(run, loss)));
    }
    fputc('\n', file);
}

void scaling_write_json(FILE *file)
{
    if (!series)
        return;
    fputs(",\n  \"scaling\": [", file);
    for (const struct measured_run *run = series->runs; run < series->runs + series->count; run++) {
        fprintf(
            file,
            "%s\n    {\"ranks\": %d, \"seconds\": %.9f, \"speedup\": %.6f, \"efficiency\": %.6f",
            run == series->runs ? "" : ",", run->ranks, run->ns * 1e-9, speedup_of(run),
            efficiency_of(run));
        for (enum loss loss = 0; loss < LOSSES; loss++)
            fprintf(file, ", \"%s\": %.6f", loss_keys[loss], loss_of(run, loss));
        fputc('}', file);
    }
    fputs("\n  ]", file);
}
