/* Short cuts for blocking collectives, through a team's board. */
#ifndef CHALK_COLL_SHORTCUTS_H
#define CHALK_COLL_SHORTCUTS_H

#include "src/coll/collective.h"

/* What shortcut_run gives if messages should do the job. Every member gets the same answer. */
#define NO_SHORTCUT (-1)

/* `tag` is for whatever messages it needs. */
int shortcut_run(const struct collective *collective, int tag);

#endif
