/* --plot: the speed-up and the efficiency beside the ideal, as SVG. */
#include "tools/mpiexec/report/json.h"
#include "tools/mpiexec/scaling/series.h"

#include <math.h>

#define PLOT_VERSION 1
#define WIDTH 760
#define HEIGHT 380
#define TOP 60
#define PANEL_WIDTH 300
#define PANEL_HEIGHT 260
#define LABEL_GAP 26

/* Ranks are on a logarithmic axis, and so is the speed-up, so that the ideal is a straight line. */
struct panel {
    const char *title;
    double left, bottom_value, top_value;
    bool is_logarithmic;
    double (*value_of)(const struct measured_run *run);
    double (*ideal_of)(const struct measured_run *run);
};

static const struct measured_run *end(void)
{
    return series->runs + series->count;
}

static double x_of(const struct panel *panel, const struct measured_run *run)
{
    double span = log((double)end()[-1].ranks / series->runs[0].ranks);
    return panel->left +
           PANEL_WIDTH * (span > 0 ? log((double)run->ranks / series->runs[0].ranks) / span : 0.5);
}

static double y_of(const struct panel *panel, double value)
{
    double part = panel->is_logarithmic ? log(value / panel->bottom_value) /
                                              log(panel->top_value / panel->bottom_value)
                                        : value / panel->top_value;
    return TOP + PANEL_HEIGHT * (1 - part);
}

static void write_label(FILE *file, double x, double y, const char *anchor)
{
    fprintf(file, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">", x, y, anchor);
}

static void write_grid(FILE *file, const struct panel *panel)
{
    for (int line = 0; line <= (panel->is_logarithmic ? 64 : 5); line++) {
        double value =
            panel->is_logarithmic ? ldexp(panel->bottom_value, line) : panel->top_value * line / 5;
        if (value > panel->top_value)
            break;
        fprintf(file, "<path d=\"M%.1f %.1fh%d\" stroke=\"#ddd\"/>", panel->left,
                y_of(panel, value), PANEL_WIDTH);
        write_label(file, panel->left - 8, y_of(panel, value) + 4, "end");
        fprintf(file, "%.5g%s</text>\n", value, panel->is_logarithmic ? "" : "%");
    }
    double labelled_x = -LABEL_GAP;
    for (const struct measured_run *run = series->runs; run < end(); run++) {
        if (x_of(panel, run) - labelled_x < LABEL_GAP)
            continue;
        write_label(file, labelled_x = x_of(panel, run), TOP + PANEL_HEIGHT + 20, "middle");
        fprintf(file, "%d</text>\n", run->ranks);
    }
    write_label(file, panel->left + PANEL_WIDTH / 2.0, TOP + PANEL_HEIGHT + 42, "middle");
    fputs("ranks</text>\n", file);
    write_label(file, panel->left, TOP - 12, "start");
    fprintf(file,
            "%s: <tspan fill=\"#1565c0\">simulated</tspan>, <tspan fill=\"#777\">ideal"
            "</tspan></text>\n",
            panel->title);
}

static void write_curve(FILE *file, const struct panel *panel,
                        double (*value_of)(const struct measured_run *), const char *style)
{
    fprintf(file, "<polyline fill=\"none\" %s points=\"", style);
    for (const struct measured_run *run = series->runs; run < end(); run++)
        fprintf(file, "%.1f,%.1f ", x_of(panel, run), y_of(panel, value_of(run)));
    fputs("\"/>\n", file);
}

static void write_panel(FILE *file, struct panel *panel)
{
    for (const struct measured_run *run = series->runs; run < end(); run++) {
        double highest = MAX(panel->value_of(run), panel->ideal_of(run));
        while (panel->top_value * 1.03 < highest)
            panel->top_value = panel->is_logarithmic ? 2 * panel->top_value : panel->top_value + 25;
        while (panel->is_logarithmic && panel->bottom_value * 0.97 > panel->value_of(run))
            panel->bottom_value /= 2;
    }
    write_grid(file, panel);
    write_curve(file, panel, panel->ideal_of, "stroke=\"#777\" stroke-dasharray=\"5 4\"");
    write_curve(file, panel, panel->value_of, "stroke=\"#1565c0\" stroke-width=\"2\"");
    for (const struct measured_run *run = series->runs; run < end(); run++)
        fprintf(file,
                "<circle cx=\"%.1f\" cy=\"%.1f\" r=\"3.5\" fill=\"#1565c0\"><title>%d ranks: "
                "%.3g</title></circle>\n",
                x_of(panel, run), y_of(panel, panel->value_of(run)), run->ranks,
                panel->value_of(run));
}

static void write_text(FILE *file, const char *text)
{
    for (size_t length; *text; text += MAX(length, 1)) {
        length = (size_t)utf8_length(text);
        if (!length || (unsigned char)*text < ' ')
            fputs("&#xfffd;", file);
        else if (*text == '<' || *text == '>' || *text == '&')
            fprintf(file, "&#%d;", *text);
        else
            fwrite(text, 1, length, file);
    }
}

static double ranks_of(const struct measured_run *run)
{
    return run->ranks;
}

static double percent_of(const struct measured_run *run)
{
    return 100 * efficiency_of(run);
}

static double full_percent(const struct measured_run *run)
{
    (void)run;
    return 100;
}

void plot_write(FILE *file, const struct words *command)
{
    fprintf(file,
            "<svg xmlns=\"http://www.w3.org/2000/svg\" data-version=\"%d\" width=\"%d\" "
            "height=\"%d\" font-family=\"sans-serif\" font-size=\"13\">\n"
            "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n"
            "<text x=\"56\" y=\"22\" font-weight=\"bold\">",
            PLOT_VERSION, WIDTH, HEIGHT);
    for (int i = 0; i < command->count; i++) {
        write_text(file, command->at[i]);
        fputc(' ', file);
    }
    fputs("</text>\n", file);
    if (series->count) {
        write_panel(file, &(struct panel){series->is_weak ? "Scaled speed-up" : "Speed-up", 56, 1,
                                          2, true, speedup_of, ranks_of});
        write_panel(file,
                    &(struct panel){"Efficiency", 436, 0, 100, false, percent_of, full_percent});
    }
    fputs("</svg>\n", file);
}
