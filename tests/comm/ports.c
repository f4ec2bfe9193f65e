/* Groups of one job meet at ports, find those by name, and join over a socket. */
#include "common.h"

#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static void groups_meet(const char *port)
{
    struct list sides[2] = {0};
    for (int other = 0; other < size; other++)
        append(&sides[other % 2], other);
    MPI_Comm half, inter;
    int side = rank % 2, root = sides[side].count - 1;
    const char *name = rank / 2 == root ? port : NULL;
    MPI_Comm_split(WORLD, side, 0, &half);
    for (int round = 0; round < 4; round++) {
        (side == round % 2 ? MPI_Comm_accept : MPI_Comm_connect)(name, MPI_INFO_NULL, root, half,
                                                                 &inter);
        check_comm(inter, &sides[side], &sides[!side]);
        MPI_Comm_disconnect(&inter);
    }
    MPI_Comm_free(&half);
}

static void clients_queue_up(const char *port)
{
    MPI_Comm inter;
    int served = 0, client;
    for (int i = 1; rank == 0 && i < size; i++) {
        MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
        MPI_Recv(&client, 1, MPI_INT, 0, 0, inter, MPI_STATUS_IGNORE);
        served += 1 << client;
        MPI_Comm_disconnect(&inter);
    }
    if (rank == 0) {
        CHECK_EQ(served, (1 << size) - 2);
        return;
    }
    /* MPI_Comm_disconnect finishes what is still under way. */
    MPI_Request request;
    MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &inter);
    MPI_Issend(&rank, 1, MPI_INT, 0, 0, inter, &request);
    MPI_Request_free(&request);
    MPI_Comm_disconnect(&inter);
}

static void first_two_join(void)
{
    struct sockaddr_un address = {AF_UNIX, "socket"};
    int end = socket(AF_UNIX, SOCK_STREAM, 0);
    if (rank == 0)
        CHECK(!bind(end, (struct sockaddr *)&address, sizeof address) && !listen(end, 1));
    MPI_Barrier(WORLD);
    if (rank == 0)
        end = accept(end, NULL, NULL);
    else if (rank == 1)
        CHECK(!connect(end, (struct sockaddr *)&address, sizeof address));
    else
        return;
    MPI_Comm inter;
    MPI_Comm_join(end, &inter);
    check_and_free(inter, &(struct list){1, {rank}}, &(struct list){1, {!rank}});

    /* The socket is left as it was found. */
    char letter;
    CHECK(write(end, "x", 1) == 1 && read(end, &letter, 1) == 1 && letter == 'x');
}

int main(void)
{
    char opened[MPI_MAX_PORT_NAME], port[MPI_MAX_PORT_NAME];
    start();
    if (rank == 0) {
        MPI_Open_port(MPI_INFO_NULL, opened);
        MPI_Publish_name("a service", MPI_INFO_NULL, opened);
    }
    MPI_Barrier(WORLD);
    MPI_Lookup_name("a service", MPI_INFO_NULL, port);
    groups_meet(port);
    MPI_Barrier(WORLD);
    clients_queue_up(port);
    first_two_join();
    if (rank == 0) {
        MPI_Unpublish_name("a service", MPI_INFO_NULL, opened);
        MPI_Close_port(opened);
    }
    return MPI_Finalize();
}
