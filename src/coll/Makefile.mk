libmpi_abi_la_SOURCES += \
	src/coll/algorithms.h \
	src/coll/collective.c src/coll/collective.h \
	src/coll/movement.c \
	src/coll/reductions.c \
	src/coll/schedule.c src/coll/schedule.h \
	src/coll/team.c src/coll/team.h
