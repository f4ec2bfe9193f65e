/* Separately launched jobs cannot be joined, and each way of trying says so. The fork comes before
 * MPI_Init, so each process is a job of its own. */
#include "common.h"

#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIMIT "only processes that one mpiexec started"

int main(void)
{
    int ends[2], status = 0;
    CHECK(!socketpair(AF_UNIX, SOCK_STREAM, 0, ends));
    pid_t child = fork();
    int end = ends[child == 0];
    close(ends[child != 0]);
    start();
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);

    MPI_Comm comm;
    char port[MPI_MAX_PORT_NAME] = "";
    MPI_Open_port(MPI_INFO_NULL, port);
    MPI_Publish_name(child ? "parent" : "child", MPI_INFO_NULL, port);
    CHECK_EQ(write(end, port, sizeof port), sizeof port);
    CHECK_EQ(recv(end, port, sizeof port, MSG_WAITALL), sizeof port);
    CHECK_REFUSED(MPI_Comm_connect(port, MPI_INFO_NULL, 0, WORLD, &comm), MPI_ERR_PORT, LIMIT);
    CHECK_REFUSED(MPI_Lookup_name(child ? "child" : "parent", MPI_INFO_NULL, port), MPI_ERR_NAME,
                  LIMIT);
    CHECK_REFUSED(MPI_Comm_join(end, &comm), MPI_ERR_UNSUPPORTED_OPERATION, LIMIT);
    MPI_Finalize();
    if (child)
        waitpid(child, &status, 0);
    return status != 0;
}
