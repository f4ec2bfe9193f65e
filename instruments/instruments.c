/* Turns on the instruments that the user has asked for. */
#include "instruments/instruments.h"

#include "instruments/check/check.h"
#include "instruments/report/debugging.h"
#include "instruments/report/finding.h"
#include "instruments/report/ignored_errors.h"
#include "instruments/report/last_words.h"
#include "instruments/report/polling.h"
#include "instruments/report/statement.h"
#include "instruments/schedule/gate.h"
#include "instruments/simulation/simulation.h"
#include "instruments/trace/trace.h"
#include "src/base/settings.h"

void instruments_start(void)
{
    findings_prepare();
    await_debugger();
    simulation_start();
    trace_init();
    simulation_order_calls();
    last_words_prepare();
    statement_listen();
    if (!is_simulated())
        polling_watch();
    gate_start();
}

void instruments_open(bool is_first_user, int thread_level)
{
    if (is_simulated())
        simulation_open();
    if (is_first_user)
        trace_opening();
    if (settings.check)
        check_open(thread_level);
    if (gate)
        gate_open(); /* last, since a plan overrules the checker's policies */
}

void instruments_finalize(void)
{
    report_ignored_error();
    if (gate)
        gate_stop_choosing();
    if (is_simulated())
        simulation_finalize();
}

void instruments_see_leftovers(uint64_t first_kept_id)
{
    if (settings.check)
        leaks_of_messages(first_kept_id);
}

void instruments_close(void)
{
    report_ignored_error();
    if (settings.check)
        check_close();
    publish_modules();
    trace_closing();
    if (is_simulated())
        simulation_close();
    if (gate)
        gate_close();
}
