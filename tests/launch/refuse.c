/* Runs a command with some system calls refused, as containers' seccomp profiles do.
 *
 *     refuse readv|writev|all COMMAND...
 */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static int refuse(unsigned call)
{
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){sizeof rules / sizeof *rules, rules});
}

int main(int argc, char **argv)
{
    if (argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
        (strcmp(argv[1], "writev") != 0 && refuse(SYS_process_vm_readv)) ||
        (strcmp(argv[1], "readv") != 0 && refuse(SYS_process_vm_writev)) ||
        (strcmp(argv[1], "all") == 0 && (refuse(SYS_vmsplice) || refuse(SYS_socket))))
        perror("refuse");
    else
        execvp(argv[2], argv + 2);
    return 1;
}
