libmpi_abi_la_SOURCES += \
	src/api/collective_arguments.c src/api/collective_arguments.h \
	src/api/collectives.c \
	src/api/neighbors.c \
	src/api/reductions.c \
	src/coll/algorithms.h \
	src/coll/board.c src/coll/board.h \
	src/coll/collective.c src/coll/collective.h \
	src/coll/combining.c src/coll/combining.h \
	src/coll/movement.c \
	src/coll/reductions.c \
	src/coll/schedule.c src/coll/schedule.h \
	src/coll/shortcuts.c src/coll/shortcuts.h \
	src/coll/team.c src/coll/team.h
