# Memory past a container's limit is MPI_ERR_NO_MEM, in one block or in many. The control group is
# made up, since only root could make a real one.
source "$TOP_SRCDIR/tests/check.sh"

if [ $# = 0 ]; then
    unshare --map-root-user --mount true || skip "this machine allows no namespaces"
    mpicc -D_GNU_SOURCE -I"$TOP_SRCDIR" "$SRCDIR/greedy.c" -o greedy
    mpicc -D_GNU_SOURCE -I"$TOP_SRCDIR" "$SRCDIR/rivals.c" -o rivals
    exec unshare --map-root-user --mount bash "$0" inside
fi

mount -t tmpfs none /sys/fs/cgroup
group=/sys/fs/cgroup limit=memory.max
if grep -q :memory: /proc/self/cgroup; then
    group=/sys/fs/cgroup/memory limit=memory.limit_in_bytes
    mkdir $group
fi
echo $((128 << 20)) >$group/$limit

taken() {
    : >$group/memory.stat
    mpiexec -n 1 ./greedy "$1" "$2" $group/memory.stat
}

for call in alloc_mem window; do
    check_equal "$(taken $call $((200 << 20)))" 0
    for bytes in 30000 1000000 9000000 20000000; do
        mib=$(taken $call $bytes)
        ((mib > 70 && mib < 128)) || fail "$call got $mib MiB in blocks of $bytes bytes"
    done
    # A block that is never touched takes no memory, even if it could take nearly all.
    check_equal "$(taken $call $((100 << 20)))" 100
    used=$(sed -n 's/^shmem //p' $group/memory.stat)
    ((used < 16 << 20 || $(</proc/sys/vm/overcommit_memory) == 2)) || fail "$call took $used bytes"
done

: >$group/memory.stat
mib=$(mpiexec -n 4 ./rivals)
((mib == 100 || $(</proc/sys/vm/overcommit_memory) == 2)) || fail "four ranks got $mib MiB at once"

# Under this limit, the blocks are private memory.
mib=$(ulimit -f 256 && taken alloc_mem 9000000)
((mib > 70 && mib < 128)) || fail "got $mib MiB of private memory"
