dnl CHALK_REQUIRE(HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE, FEDORA-PACKAGE)
dnl Stops with the package's name if the library is missing. Adds nothing to LIBS.
AC_DEFUN([CHALK_REQUIRE], [
    AC_CHECK_HEADER([$1], [AC_CHECK_LIB([$2], [$3], [found=yes], [found=no])], [found=no])
    AS_IF([test $found = no],
          [AC_MSG_ERROR([lib$2 is missing: install $4 (Debian, Ubuntu) or $5 (Fedora)])])
])

dnl CHALK_EXPAND(HEADER, MACRO)
dnl Sets `found` to the value of a macro, without quotes; or to nothing if it is not defined.
AC_DEFUN([CHALK_EXPAND], [
    AC_LANG_CONFTEST([AC_LANG_SOURCE([[#include <$1>
#ifdef $2
chalk_value $2
#endif]])])
    found=$($CPP $CPPFLAGS -P conftest.c 2>&AS_MESSAGE_LOG_FD |
        sed -n '/^chalk_value/{s///; s/@<:@ "@:>@//g; p;}')
    rm -f conftest.c
])

dnl CHALK_AT_LEAST(VERSION, LEAST)
dnl A shell test. What does not start with a digit is older than anything.
AC_DEFUN([CHALK_AT_LEAST],
    [{ case "$1" in @<:@0-9@:>@*) printf '%s\n' "$2" "$1" | sort -c -t. -k1,1n -k2,2n 2>/dev/null ;;
                    *) false ;; esac; }])

dnl CHALK_MINIMUM(NAME, VERSION, LEAST)
AC_DEFUN([CHALK_MINIMUM], [
    AC_MSG_CHECKING([for $1 $3 or later])
    AC_MSG_RESULT([$2])
    AS_IF([CHALK_AT_LEAST([$2], [$3])], [],
          [AC_MSG_ERROR([Chalk MPI needs $1 $3 or later, but found $1 $2])])
])

dnl CHALK_C_COMPILER(LEAST-GCC, LEAST-CLANG)
AC_DEFUN([CHALK_C_COMPILER], [
    CHALK_EXPAND([stddef.h], [__clang_major__])
    AS_IF([test -n "$found"], [CHALK_MINIMUM([Clang], [$found], [$2])], [
        CHALK_EXPAND([stddef.h], [__GNUC__])
        AS_IF([test -n "$found"], [CHALK_MINIMUM([GCC], [$found], [$1])],
              [AC_MSG_ERROR([Chalk MPI needs GCC $1 or Clang $2 or later, but $CC is neither])])
    ])
])

dnl CHALK_C_LIBRARY(LEAST-GLIBC)
dnl musl has no macro for its version. reallocarray is the newest of its functions that we call.
AC_DEFUN([CHALK_C_LIBRARY], [
    CHALK_EXPAND([limits.h], [__GLIBC__])
    glibc=$found
    AS_IF([test -n "$glibc"], [
        CHALK_EXPAND([limits.h], [__GLIBC_MINOR__])
        CHALK_MINIMUM([glibc], [$glibc.$found], [$1])
    ], [AC_CHECK_FUNC([reallocarray], [], [AC_MSG_ERROR(m4_normalize([Chalk MPI needs glibc $1 or
        musl 1.2.2 or later, but found another C library, or a musl without reallocarray]))])])
    AC_CHECK_HEADER([linux/futex.h], [], [AC_MSG_ERROR(m4_normalize([Linux's headers are missing:
        install linux-libc-dev (Debian, Ubuntu), kernel-headers (Fedora) or linux-headers (Alpine)]))])
])

dnl Only glibc's loader has auditors. See tools/mpiexec/auditor/.
AC_DEFUN([CHALK_AUDITOR], [
    AM_CONDITIONAL([AUDITOR], [test -n "$glibc" && { test "$host_cpu" = x86_64 ||
                                                     test "$host_cpu" = aarch64; }])
    AC_MSG_CHECKING([whether $CC can make a 32-bit x86 library])
    echo 'int chalk_value;' >conftest.c
    AS_IF([$CC -m32 -shared -nostdlib -fno-sanitize=all conftest.c -o conftest.so >&AS_MESSAGE_LOG_FD 2>&1],
          [found=yes], [found=no])
    rm -f conftest.c conftest.so
    AC_MSG_RESULT([$found])
    AM_CONDITIONAL([AUDITOR_32], [test $found = yes])
])

dnl The static libraries are made of the shared ones' objects; see tools/packages/static.mk.
dnl So libtool, which would compile everything again, is told to make none.
AC_DEFUN([CHALK_STATIC], [
    AM_CONDITIONAL([STATIC], [test "$enable_static" != no])
    enable_static=no
    AC_CHECK_TOOL([OBJCOPY], [objcopy], [objcopy])
    dnl Under -flto, GCC 9 and later must be asked for machine code.
    AS_IF([$CC -flinker-output=nolto-rel -r -nostdlib -x c /dev/null -o conftest.o 2>&AS_MESSAGE_LOG_FD],
          [AC_SUBST([NO_LTO_OUTPUT], [-flinker-output=nolto-rel])])
    rm -f conftest.o
])

dnl Where libatomic_ops has no instructions to use, it falls back on locks that are private to
dnl a process. Ranks would then race in silence.
AC_DEFUN([CHALK_ATOMIC_OPS], [
    AC_CHECK_HEADER([atomic_ops.h], [], [AC_MSG_ERROR(m4_normalize([libatomic_ops is missing:
        install libatomic-ops-dev (Debian, Ubuntu) or libatomic_ops-devel (Fedora)]))])
    AC_MSG_CHECKING([whether libatomic_ops works between processes])
    AC_LINK_IFELSE([AC_LANG_PROGRAM([[
#include <atomic_ops.h>
#if defined AO_USE_PTHREAD_DEFS || !defined AO_HAVE_int_compare_and_swap_full
#error
#endif
]], [[AO_t word = 0; return !AO_compare_and_swap_full(&word, 0, 1);]])],
        [AC_MSG_RESULT([yes])],
        [AC_MSG_RESULT([no])
         AC_MSG_ERROR([libatomic_ops emulates atomics with locks here, which ranks cannot share])])
])

dnl CHALK_OPTIONAL(NAME, TEST, WHAT-IS-MISSING)
dnl Sets enable_NAME by TEST, and stops if the user asked for what TEST did not find.
AC_DEFUN([CHALK_OPTIONAL], [
    AS_IF([test "$enable_$1" = no], [],
          [$2], [enable_$1=yes],
          [test "$enable_$1" = yes], [AC_MSG_ERROR([--enable-$1 needs $3])],
          [enable_$1=no
           AC_MSG_NOTICE([the $1 bindings are left out: they need $3])])
    AM_CONDITIONAL(m4_toupper([$1]), [test "$enable_$1" = yes])
])

dnl CHALK_FORTRAN(LEAST-GFORTRAN)
dnl The bindings use gfortran's conventions for names, strings and arguments of any type.
AC_DEFUN([CHALK_FORTRAN], [
    AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran], [omit the Fortran bindings])])
    AC_ARG_VAR([FC], [the Fortran compiler, which must be gfortran])
    AC_ARG_VAR([FCFLAGS], [Fortran compiler flags])
    AC_CHECK_PROGS([FC], [gfortran])
    found=${FC:-none}
    AS_IF([$FC --version 2>/dev/null | grep -q 'GNU Fortran'], [found=$($FC -dumpfullversion -dumpversion)])
    CHALK_OPTIONAL([fortran], [CHALK_AT_LEAST([$found], [$1])],
                   [gfortran $1 or later, but found $found])
])

dnl CHALK_JAVA(LEAST-JDK)
AC_DEFUN([CHALK_JAVA], [
    AC_ARG_ENABLE([java], [AS_HELP_STRING([--disable-java], [omit the Java bindings])])
    AC_ARG_VAR([JAVAC], [the Java compiler])
    AC_PATH_PROG([JAVAC], [javac])
    AS_IF([test -n "$JAVAC"], [JDK=$(dirname "$(dirname "$(readlink -f "$JAVAC")")")])
    AC_SUBST([JDK])
    AC_SUBST([JAR], ['$(JDK)/bin/jar'])
    AC_SUBST([JNI_CPPFLAGS], ['-isystem $(JDK)/include -isystem $(JDK)/include/linux'])
    found=none
    AS_IF([test -n "$JDK" && test -f "$JDK/include/jni.h"],
          [found=$("$JAVAC" -version 2>&1 | sed -n 's/^javac //p')])
    CHALK_OPTIONAL([java], [CHALK_AT_LEAST([$found], [$1])],
                   [a JDK $1 or later (default-jdk-headless), but found $found])
])
