dnl CHALK_REQUIRE(HEADER, LIBRARY, FUNCTION, DEBIAN-PACKAGE, FEDORA-PACKAGE)
dnl Stops with the package's name if the library is missing. Adds nothing to LIBS.
AC_DEFUN([CHALK_REQUIRE], [
    AC_CHECK_HEADER([$1], [AC_CHECK_LIB([$2], [$3], [found=yes], [found=no])], [found=no])
    AS_IF([test $found = no],
          [AC_MSG_ERROR([lib$2 is missing: install $4 (Debian, Ubuntu) or $5 (Fedora)])])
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
          [enable_$1=no])
    AM_CONDITIONAL(m4_toupper([$1]), [test "$enable_$1" = yes])
])

dnl The bindings use gfortran's conventions for names, strings and arguments of any type.
AC_DEFUN([CHALK_FORTRAN], [
    AC_ARG_ENABLE([fortran], [AS_HELP_STRING([--disable-fortran], [omit the Fortran bindings])])
    AC_ARG_VAR([FC], [the Fortran compiler, which must be gfortran])
    AC_ARG_VAR([FCFLAGS], [Fortran compiler flags])
    AC_CHECK_PROGS([FC], [gfortran])
    CHALK_OPTIONAL([fortran], [$FC --version 2>/dev/null | grep -q 'GNU Fortran'], [gfortran])
])

AC_DEFUN([CHALK_JAVA], [
    AC_ARG_ENABLE([java], [AS_HELP_STRING([--disable-java], [omit the Java bindings])])
    AC_ARG_VAR([JAVAC], [the Java compiler])
    AC_PATH_PROG([JAVAC], [javac])
    AS_IF([test -n "$JAVAC"], [JDK=$(dirname "$(dirname "$(readlink -f "$JAVAC")")")])
    AC_SUBST([JDK])
    AC_SUBST([JAR], ['$(JDK)/bin/jar'])
    AC_SUBST([JNI_CPPFLAGS], ['-isystem $(JDK)/include -isystem $(JDK)/include/linux'])
    CHALK_OPTIONAL([java], [test -n "$JDK" && test -f "$JDK/include/jni.h"],
                   [a JDK: install default-jdk-headless])
])
