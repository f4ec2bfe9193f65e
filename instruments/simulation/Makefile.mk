libmpi_abi_la_SOURCES += instruments/simulation/agenda.c instruments/simulation/agenda.h \
	instruments/simulation/clock.c instruments/simulation/clock.h \
	instruments/simulation/events.c instruments/simulation/events.h \
	instruments/simulation/flight.h instruments/simulation/messages.c \
	instruments/simulation/messages.h instruments/simulation/pauses.c \
	instruments/simulation/pauses.h instruments/simulation/polls.c \
	instruments/simulation/polls.h instruments/simulation/records.h \
	instruments/simulation/remarks.c instruments/simulation/remarks.h \
	instruments/simulation/samples.c instruments/simulation/samples.h \
	instruments/simulation/simulation.c instruments/simulation/simulation.h \
	instruments/simulation/stopwatch.c instruments/simulation/stopwatch.h \
	instruments/simulation/time_queue.c instruments/simulation/time_queue.h \
	instruments/simulation/timekeeper.c instruments/simulation/timekeeper.h \
	instruments/simulation/timer_hooks.h instruments/simulation/timers.c \
	instruments/simulation/timers.h instruments/simulation/waits.c \
	instruments/simulation/waits.h instruments/simulation/windows.c \
	instruments/simulation/windows.h
