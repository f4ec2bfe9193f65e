#!/bin/bash
# An option, Chalk's variable, Open MPI's and MPICH's choose the compiler, in that order.
source "$TOP_SRCDIR/tests/check.sh"
wrapper=$1 option=-$2 name=$3
unset "${!OMPI_@}" "${!MPICH_@}" CHALK_CC CHALK_CXX CHALK_FC

chosen() {
    $wrapper -showme:command
}

usual=$(chosen)
for value in '' "$wrapper" "ccache $(command -v "$wrapper")"; do
    export "MPICH_$name=$value"
    check_equal "$(chosen)" "$usual"
done
for family in MPICH OMPI CHALK; do
    [[ $family == CHALK && $name == F* ]] && name=FC
    export "${family}_$name=echo $family"
    check_equal "$($wrapper --version)" "$family --version"
done
check_equal "$($wrapper "$option=echo option" --version)" "option --version"
check_lacks "$($wrapper "$option=other" -show a.c)" "$option="

mkdir 'my tools'
ln -s "$(type -P echo)" 'my tools/echo'
check_equal "$($wrapper "$option=$PWD/my tools/echo" -v)" -v

check_contains "$($wrapper "$option=" a.c 2>&1 || echo "status $?")" $'needs a compiler\'s name\nstatus 2'
check_contains "$($wrapper "$option=absent" a.c 2>&1 || true)" "compiler absent: install it"
