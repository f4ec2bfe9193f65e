libmpi_abi_la_SOURCES += attr/attr.c attr/attr.h attr/table.c attr/table.h
