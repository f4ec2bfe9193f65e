AC_PREREQ([2.69])
AC_INIT([Chalk MPI],
        m4_esyscmd_s([sed -n 's/^#define CHALK_MPI "\(.*\)"/\1/p' mpi.h]), [], [chalk-mpi])
AC_CONFIG_SRCDIR([mpi.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([1.16 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AC_PROG_CPP
AC_PROG_LN_S
CHALK_STATIC
LT_INIT
AC_CHECK_PROGS([PYTHON], [python3], [python3])

dnl The library has no C++; mpicxx only needs a compiler's name.
AC_ARG_VAR([CXX], [the C++ compiler that mpicxx runs])
AC_CHECK_PROGS([CXX], [g++ c++ clang++], [c++])

AC_COMPILE_IFELSE([AC_LANG_SOURCE([[
#if !defined __linux__ || !defined __LP64__
#error
#endif
]])], [], [AC_MSG_ERROR([Chalk MPI needs 64-bit Linux (WSL 2 will do)])])

dnl docs/building.md lists these versions too.
CHALK_C_COMPILER([8], [14])
CHALK_C_LIBRARY([2.28])
AC_SEARCH_LIBS([pthread_create], [pthread], [],
               [AC_MSG_ERROR([POSIX threads are missing: install libc6-dev])])
AC_SEARCH_LIBS([dlopen], [dl], [], [AC_MSG_ERROR([dlopen is missing: install libc6-dev])])
CHALK_REQUIRE([hwloc.h], [hwloc], [hwloc_topology_init], [libhwloc-dev], [hwloc-devel])
CHALK_EXPAND([hwloc.h], [HWLOC_VERSION])
CHALK_MINIMUM([hwloc], [${found:-older than 2.1}], [2.4])
CHALK_REQUIRE([elfutils/libdwfl.h], [dw], [dwfl_begin], [libdw-dev], [elfutils-devel])
CHALK_EXPAND([elfutils/version.h], [_ELFUTILS_VERSION])
CHALK_MINIMUM([elfutils], [0.$found], [0.176])
CHALK_AUDITOR
CHALK_ATOMIC_OPS
CHALK_FORTRAN([10])
CHALK_JAVA([11])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wmissing-prototypes -Werror=implicit-function-declaration"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

AC_MSG_NOTICE([Chalk MPI $PACKAGE_VERSION: Fortran $enable_fortran, Java $enable_java])
