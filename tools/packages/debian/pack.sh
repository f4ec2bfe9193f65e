#!/bin/bash
# pack.sh FOLDER VERSION: makes a Debian package of the installation in FOLDER/chalk-mpi.
# That stays whole, in a folder of its own, and update-alternatives gives it the usual names.
set -euo pipefail
umask 022

here=$(realpath "$(dirname "$0")")
version=$2
triplet=$(dpkg-architecture -qDEB_HOST_MULTIARCH)
system_lib=/usr/lib/$triplet
prefix=$system_lib/chalk-mpi
man=/usr/share/man/man1
doc=/usr/share/doc/chalk-mpi
root=debian/tmp # where Debian's tools look

# Below MPICH's 40 and Open MPI's 50, so that installing this changes no one's mpicc.
priority=30

cd "$1"
mkdir -p $root{/DEBIAN,/usr/bin,"$system_lib/pkgconfig",$man,$doc,/usr/share/lintian/overrides}
mv chalk-mpi "$root$prefix"

add_commands() {
    local path name page
    for path in "$root$prefix"/bin/*; do
        name=${path##*/}
        ln -s "..${prefix#/usr}/bin/$name" "$root/usr/bin/$name.chalk"
        page=mpicc
        [[ $name == mpiexec || $name == mpirun ]] && page=mpiexec
        if [ "$name" = $page ]; then
            gzip -9n <"$root$prefix/share/man/man1/$name.1" >"$root$man/$name.chalk.1.gz"
        else
            ln -s $page.chalk.1.gz "$root$man/$name.chalk.1.gz"
        fi
    done
    rm -r "${root:?}$prefix/share/man"
}

# pkg-config does not follow links to learn a file's folder, so these copies name it.
add_pkg_config_files() {
    local path
    for path in "$root$prefix"/lib/pkgconfig/*; do
        sed "s|\${pcfiledir}/\.\./\.\.|$prefix|; s|\${pcfiledir}/\.\.|$prefix/lib|" "$path" \
            >"$root$system_lib/pkgconfig/chalk-${path##*/}"
    done
}

add_documents() {
    cp "$here/control" debian
    cp "$here/lintian-overrides" $root/usr/share/lintian/overrides/chalk-mpi
    cp -r "$here"/../../../{README.md,docs,examples} $root$doc
    rm $root$doc/examples/Makefile.mk
    gzip -9n <"$here/../../../CHANGELOG.md" >$root$doc/NEWS.gz
    cat >debian/changelog <<END
chalk-mpi ($version) unstable; urgency=medium

  * Chalk MPI $version. NEWS.gz lists the changes.

 -- $(sed -n 's/^Maintainer: //p' debian/control)  $(date -R -d "@${SOURCE_DATE_EPOCH:-$(date +%s)}")
END
    gzip -9n <debian/changelog >$root$doc/changelog.gz
}

# slave LINK NAME PATH: nothing if this build lacks the file.
slave() {
    if [ -e "$root$3" ]; then printf ' \\\n        --slave %s %s %s' "$@"; fi
}

# command_group NAME MAIN-COMMAND OTHER-COMMAND...
command_group() {
    local name
    printf '    update-alternatives --install %s %s %s %s' "/usr/bin/$2" "$1" "/usr/bin/$2.chalk" $priority
    for name in "${@:3}"; do slave "/usr/bin/$name" "$name" "/usr/bin/$name.chalk"; done
    for name in "${@:2}"; do slave "$man/$name.1.gz" "$name.1.gz" "$man/$name.chalk.1.gz"; done
    echo
}

# A program that was linked with a plain -lmpi has no path to the libraries, so they are here too.
library_group() {
    local name
    printf '    update-alternatives --install %s %s %s %s' "/usr/include/$triplet/mpi" "mpi-$triplet" \
        "$prefix/include" $priority
    for name in libmpi.so libmpi_abi.so.1 libmpifort_abi.so.1; do
        slave "$system_lib/$name" "$name-$triplet" "$prefix/lib/$name"
    done
    for name in libmpi{fort,f77,f90}.so; do
        slave "$system_lib/$name" "$name-$triplet" "$prefix/lib/libmpifort_abi.so"
    done
    for name in mpi{,-c,-cxx,-fort}.pc; do
        slave "$system_lib/pkgconfig/$name" "$name-$triplet" "$system_lib/pkgconfig/chalk-$name"
    done
    echo
}

add_scripts() {
    cat >$root/DEBIAN/postinst <<END
#!/bin/sh
set -e
if [ "\$1" = configure ] || [ "\$1" = abort-remove ]; then
$(command_group mpi mpicc mpic++ mpicxx mpiCC mpifort mpif77 mpif90)
$(command_group mpirun mpirun mpiexec)
$(library_group)
fi
END
    cat >$root/DEBIAN/prerm <<END
#!/bin/sh
set -e
if [ "\$1" = remove ]; then
    update-alternatives --remove mpi /usr/bin/mpicc.chalk
    update-alternatives --remove mpirun /usr/bin/mpirun.chalk
    update-alternatives --remove mpi-$triplet $prefix/include
fi
END
    chmod 755 $root/DEBIAN/{postinst,prerm}
}

finish_binaries() {
    local path binaries=("$root$prefix/bin/mpiexec")
    while read -r path; do
        [ "$(head -c 4 "$path")" = $'\x7fELF' ] && binaries+=("$path") && chmod 644 "$path"
    done < <(find "$root$prefix" -type f -name '*.so*')
    strip --strip-unneeded --remove-section=.comment "${binaries[@]}"
    dpkg-shlibdeps --warnings=0 -l"$root$prefix/lib" -xchalk-mpi "${binaries[@]}"
}

finish_fortran() {
    local modules
    modules=$(zcat "$root$prefix/include/mpi.mod" | sed -n "1s/.*version '\([0-9]*\)'.*/\1/p")
    echo "fortran=gfortran | gfortran-mod-$modules" >>debian/substvars
    # It is an object file (see bindings/fortran/Makefile.mk), and Debian's tools go by names.
    mv "$root$prefix"/lib/{libmpifort_marks.a,mpifort_marks.o}
    ln -s mpifort_marks.o "$root$prefix/lib/libmpifort_marks.a"
}

add_commands
add_pkg_config_files
add_documents
add_scripts
finish_binaries
if [ -e "$root$prefix/bin/mpifort" ]; then finish_fortran; else echo fortran= >>debian/substvars; fi
chmod -R u+w,go=rX $root
(cd $root && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-gencontrol
cd - >/dev/null
dpkg-deb --root-owner-group --build "$1/$root" .
