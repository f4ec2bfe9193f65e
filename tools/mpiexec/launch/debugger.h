/* --gdb and --attach.
 *
 * One rank is started by gdb itself, and has the terminal. Several are started as usual, and held
 * in MPI_Init until a debugger has attached: one gdb for all that mpiexec starts, or the user's
 * own.
 */
#ifndef CHALK_MPIEXEC_LAUNCH_DEBUGGER_H
#define CHALK_MPIEXEC_LAUNCH_DEBUGGER_H

#include "tools/mpiexec/launch/command.h"

/* The command that runs `run` under gdb. Free it whether or not this succeeds. */
struct refusal debugger_wrap(struct command *gdb, const struct program *program,
                             const struct command *run);

/* Before mpiexec blocks signals. Returns null, or a sentence to free. */
char *debugger_prepare(void);

/* Before a rank starts. */
void debugger_mark(int index);

/* Names the ranks that have begun to wait, or starts gdb once all have. */
void debugger_tick(void);

/* Whether a gdb of mpiexec's shares the terminal. */
bool debugger_has_terminal(void);

/* Whether a debugger has any of the chosen ranks. */
bool debugger_is_attached(void);

/* Makes each debugger stop and take over. */
void debugger_interrupt(void);

/* These are for the gdb of several ranks, and do nothing without it. */
void debugger_signal(int signal);
void debugger_note_end(pid_t child); /* of any child that is no rank */
void debugger_look_for_quit(void);   /* once all children that have ended are collected */

#endif
