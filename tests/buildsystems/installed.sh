#!/bin/bash
# CMake, Meson, Autoconf's AX_MPI and pkg-config each find an installed copy that was moved to a
# folder with a space. What they build by default has source lines in reports.
source "$TOP_SRCDIR/tests/check.sh"
need cmake meson pkg-config autoconf
[ -f /usr/share/aclocal/ax_mpi.m4 ] || need autoconf-archive

prefix="$PWD/moved here"
make -s -C "$TOP_BUILDDIR" install prefix="$PWD/prefix" DESTDIR= >install.log
mv prefix "$prefix"
PATH=$prefix/bin:${PATH#*:}
unset MAKEFLAGS
check_lacks "$(mpicc -show | sed "s|$prefix||g")" "$TOP_BUILDDIR"

cat >sum.c <<'END'
#include <mpi.h>
#include <stdio.h>
int main(int argc, char **argv)
{
    int sum = 1;
    MPI_Init(&argc, &argv);
    if (argc > 1) MPI_Abort(MPI_COMM_WORLD, 3);
    MPI_Allreduce(MPI_IN_PLACE, &sum, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    printf("%d\n", sum);
    return MPI_Finalize();
}
END
cp sum.c sum.cpp
cat >sum.f90 <<'END'
program summing
    use mpi_f08
    integer :: total = 1
    call MPI_Init()
    ! With an argument, it fails on the same line as the others.
    !
    if (command_argument_count() > 0) call MPI_Abort(MPI_COMM_WORLD, 3)
    call MPI_Allreduce(MPI_IN_PLACE, total, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD)
    print '(i0)', total
    call MPI_Finalize()
end program
END

# The suffix, and the language's name for CMake, Meson and pkg-config.
languages=("c C c c" "cpp CXX cpp cxx")
[ "${1-}" = fortran ] && languages=("f90 Fortran fortran fort")

check_programs() {
    for language in "${languages[@]}"; do
        program=$1/sum_${language%% *}
        check_contains "$(ldd "$program" | sed 's|/pkgconfig/\.\.||')" "$prefix/lib/libmpi_abi.so.1"
        check_equal "$(mpiexec -n 2 "$program" | xargs)" "2 2"
        check_contains "$(mpiexec -n 1 "$program" fail 2>&1 || true)" "sum.${language%% *}:7"
    done
}

cmake_names=
for language in "${languages[@]}"; do
    read -r suffix for_cmake for_meson for_pkg_config <<<"$language"
    cmake_names+=" $for_cmake"
    echo "add_executable(sum_$suffix sum.$suffix)
          target_link_libraries(sum_$suffix MPI::MPI_$for_cmake)" >>cmake.targets
    echo "add_languages('$for_meson', native: false)
          executable('sum_$suffix', 'sum.$suffix',
                     dependencies: dependency('mpi', language: '$for_meson'))" >>meson.targets
    flags=$(PKG_CONFIG_PATH=$prefix/lib/pkgconfig pkg-config --cflags --libs "mpi-$for_pkg_config")
    compiler=$(mpi"${for_pkg_config/%c/cc}" -showme:command)
    eval "$compiler -g sum.$suffix $flags -o sum_$suffix"
done
check_programs .

cat - cmake.targets >CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.10)
project(sum $cmake_names)
find_package(MPI 5.0 REQUIRED)
END
cmake -S . -B cmake
cmake --build cmake
check_programs cmake

cat - meson.targets >meson.build <<<"project('sum')"
# Meson asks pkg-config for Open MPI first.
PKG_CONFIG_LIBDIR=$prefix/lib/pkgconfig meson setup meson
meson compile -C meson
check_programs meson

cat >configure.ac <<'END'
AC_INIT([sum], [1])
m4_include([/usr/share/aclocal/ax_mpi.m4])
AX_MPI([], [AC_MSG_ERROR([no MPI])])
$MPICC sum.c $MPILIBS -o from_autoconf
END
autoconf
./configure
check_equal "$(mpiexec -n 2 ./from_autoconf | xargs)" "2 2"
