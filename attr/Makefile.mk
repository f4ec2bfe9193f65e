libmpi_abi_la_SOURCES += \
	attr/attr.c attr/attr.h attr/table.c attr/table.h \
	src/base/errhandler.c src/base/errhandler.h \
	src/base/error_codes.c src/base/error_codes.h \
	src/api/abi.c \
	src/api/attributes.c \
	src/api/environment.c src/api/environment.h \
	src/api/errors.c \
	src/api/fatal.c \
	src/api/info.c \
	src/api/private.c bindings/chalk_private.h \
	src/api/raise.c src/api/raise.h \
	src/api/tool_handles.c src/api/tools.c src/api/tools.h
