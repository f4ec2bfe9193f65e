libmpi_abi_la_SOURCES += src/coll/algorithms.c src/coll/algorithms.h src/coll/area.c \
	src/coll/area.h src/coll/collective.c src/coll/collective.h src/coll/combining.c \
	src/coll/movement.c src/coll/operation.c src/coll/operation.h src/coll/reductions.c \
	src/coll/schedule.c src/coll/schedule.h src/coll/shared_memory.c src/coll/shared_memory.h \
	src/coll/shared_movement.c src/coll/shared_reductions.c src/coll/team.c src/coll/team.h
