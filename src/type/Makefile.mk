libmpi_abi_la_SOURCES += src/type/buffer.c src/type/construct.c src/type/copy.c \
	src/type/external.c src/type/external.h src/type/kernel.c src/type/loop.c src/type/loop.h \
	src/type/op.c src/type/op.h src/type/predefined.c src/type/recipe.c src/type/recipe.h \
	src/type/scratch.c src/type/scratch.h src/type/signature.c src/type/type.h
