libmpi_abi_la_SOURCES += instruments/schedule/accesses.c instruments/schedule/candidates.c \
	instruments/schedule/candidates.h instruments/schedule/causality.c \
	instruments/schedule/causality.h instruments/schedule/choices.c \
	instruments/schedule/choices.h instruments/schedule/conflicts.c \
	instruments/schedule/conflicts.h instruments/schedule/gate.c instruments/schedule/gate.h \
	instruments/schedule/journal.c instruments/schedule/journal.h instruments/schedule/late.c \
	instruments/schedule/late.h instruments/schedule/lots.h instruments/schedule/parts.h \
	instruments/schedule/polling_loops.c instruments/schedule/polling_loops.h \
	instruments/schedule/polls.c instruments/schedule/probes.c instruments/schedule/receives.c \
	instruments/schedule/records.h instruments/schedule/requests.c instruments/schedule/script.c \
	instruments/schedule/script.h instruments/schedule/spawns.c \
	instruments/schedule/spin_loops.c instruments/schedule/spin_loops.h \
	instruments/schedule/steps.c instruments/schedule/steps.h instruments/schedule/streak.c \
	instruments/schedule/streak.h instruments/schedule/turns.c instruments/schedule/turns.h
