/* How groups find each other without a common communicator: ports, published names and sockets.
 *
 * Ports and names are entries of a directory in the job's memory, so only the processes of one
 * launch, spawned ones included, can see them.
 */
#ifndef CHALK_COMM_PORT_H
#define CHALK_COMM_PORT_H

#include "comm/intercomm.h"

/* Port names have room for MPI_MAX_PORT_NAME characters. */
void port_open(char *port);
int port_close(const char *port);

/* The root's part in MPI_Comm_accept or MPI_Comm_connect: waits for a root that does the other,
 * and gives a shared_group with its group or the error. `seconds` limits the wait, unless it is
 * negative.
 */
shared_offset port_connect(const char *port, struct comm *comm, bool accepts, double seconds);

/* The same for MPI_Comm_join, with the process at the other end of a connected socket. */
shared_offset socket_join(int socket, struct comm *comm);

int name_publish(const char *service, const char *port);
int name_unpublish(const char *service, const char *port);
int name_look_up(const char *service, char *port);

#endif
