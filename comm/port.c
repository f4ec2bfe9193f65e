/* The job's directory: a hash table of open ports and published names, under the job's lock.
 *
 * A port is a queue of waiting roots, who all accept or all connect. A newcomer of the other sort
 * takes the first one, and the two go on over a channel of their own.
 */
#include "comm/port.h"

#include "src/base/threads.h"
#include "src/shm/wait.h"

#include <errno.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

#define PORT_PREFIX "chalk-mpi://"
#define ONE_LAUNCH "only processes that one mpiexec started, or that those spawned, can connect"

struct directory_entry {
    shared_offset next;
    shared_offset waiters; /* of a port, oldest first */
    bool is_port;
    char text[]; /* its name, and after that the port that it stands for */
};

struct port_waiter {
    shared_offset next;
    uint64_t channel_id;
    int process;
    bool accepts;
    atomic64 answer; /* 0 while it waits; then PORT_CLOSED, or 1 + its partner's process */
};

#define PORT_CLOSED UINT64_MAX

static const char *port_of(const struct directory_entry *entry)
{
    return entry->text + strlen(entry->text) + 1;
}

static size_t entry_bytes(const char *name, const char *port)
{
    return sizeof(struct directory_entry) + strlen(name) + strlen(port) + 2;
}

/* The link that leads to an entry, or else the null one where it belongs. Needs the lock. */
static shared_offset *find(const char *name, bool is_port)
{
    shared_offset *link = &job->directory[hash_of_string(name) % LENGTH(job->directory)];
    while (*link) {
        struct directory_entry *entry = shared_at(*link);
        if (entry->is_port == is_port && !strcmp(entry->text, name))
            break;
        link = &entry->next;
    }
    return link;
}

/* False if the name is taken. */
static bool add_entry(const char *name, const char *port, bool is_port)
{
    shared_offset place = shared_allocate_or_die(entry_bytes(name, port));
    struct directory_entry *entry = shared_at(place);
    entry->is_port = is_port;
    stpcpy(stpcpy(entry->text, name) + 1, port);

    spin_lock(&job->lock);
    shared_offset *link = find(name, is_port);
    bool added = !*link;
    if (added)
        *link = place;
    spin_unlock(&job->lock);
    if (!added)
        shared_free(place, entry_bytes(name, port));
    return added;
}

/* Takes the first waiter off a queue. It frees its own record, as soon as it sees the answer. */
static struct port_waiter answer_first(shared_offset *queue, uint64_t answer)
{
    struct port_waiter *first = shared_at(*queue), copy = *first;
    ASSERT(load_relaxed(&job->lock));
    ASSERT(!load_relaxed(&first->answer)); /* only the unanswered are queued */
    *queue = first->next;
    /* Puts our reading of the record before its owner frees it. Pairs with is_answered. */
    store_release(&first->answer, answer);
    wake(process_at(copy.process));
    return copy;
}

/* False if there is no such entry. */
static bool remove_entry(const char *name, const char *port, bool is_port)
{
    spin_lock(&job->lock);
    shared_offset *link = find(name, is_port), place = *link;
    struct directory_entry *entry = place ? shared_at(place) : NULL;
    bool found = entry && !strcmp(port_of(entry), port);
    if (found) {
        *link = entry->next;
        while (entry->waiters)
            answer_first(&entry->waiters, PORT_CLOSED);
    }
    spin_unlock(&job->lock);
    if (found)
        shared_free(place, entry_bytes(name, port));
    return found;
}

int name_publish(const char *service, const char *port)
{
    if (!add_entry(service, port, false))
        return fail(MPI_ERR_SERVICE, "service_name is \"%s\", which is already published", service);
    return MPI_SUCCESS;
}

int name_unpublish(const char *service, const char *port)
{
    if (!remove_entry(service, port, false))
        return fail(MPI_ERR_SERVICE, "service_name is \"%s\", which is not published for \"%s\"",
                    service, port);
    return MPI_SUCCESS;
}

int name_look_up(const char *service, char *port)
{
    spin_lock(&job->lock);
    shared_offset place = *find(service, false);
    if (place)
        stpcpy(port, port_of(shared_at(place)));
    spin_unlock(&job->lock);
    if (!place)
        return fail(MPI_ERR_NAME,
                    "service_name is \"%s\", which is not published in this job; " ONE_LAUNCH,
                    service);
    return MPI_SUCCESS;
}

void port_open(char *port)
{
    snprintf(port, MPI_MAX_PORT_NAME, PORT_PREFIX "%" PRIx64 "/%" PRIu64, job->key,
             job_take_context_ids(1));
    add_entry(port, "", true);
}

static int refuse_port(const char *port)
{
    uint64_t key;
    if (sscanf(port, PORT_PREFIX "%" SCNx64, &key) != 1)
        return fail(MPI_ERR_PORT, "port_name is \"%s\", which is not from MPI_Open_port", port);
    if (key != job->key)
        return fail(MPI_ERR_PORT, "port_name is \"%s\", a port of another job; " ONE_LAUNCH, port);
    return fail(MPI_ERR_PORT, "port_name is \"%s\", which is not an open port; was it closed?",
                port);
}

int port_close(const char *port)
{
    return remove_entry(port, "", true) ? MPI_SUCCESS : refuse_port(port);
}

/* For waits that end with a time or a file, which ring no doorbell. `file` may be -1. */
static bool nap_until_readable(int file)
{
    poll_once();
    threads_unlock();
    int ready = poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, 1);
    threads_lock();
    return ready > 0;
}

/* Answers `me` at once if the port is closed or a partner waits there, and else queues it. */
static void match_or_enqueue(const char *port, shared_offset me)
{
    struct port_waiter *waiter = shared_at(me);
    spin_lock(&job->lock);
    shared_offset place = *find(port, true);
    shared_offset *queue = place ? &((struct directory_entry *)shared_at(place))->waiters : NULL;
    if (!queue) {
        store_relaxed(&waiter->answer, PORT_CLOSED);
    } else if (*queue && ((struct port_waiter *)shared_at(*queue))->accepts != waiter->accepts) {
        struct port_waiter partner = answer_first(queue, 1 + (uint64_t)self->index);
        waiter->channel_id = partner.channel_id;
        store_relaxed(&waiter->answer, 1 + (uint64_t)partner.process);
    } else {
        while (*queue)
            queue = &((struct port_waiter *)shared_at(*queue))->next;
        *queue = me;
    }
    spin_unlock(&job->lock);
}

static bool is_answered(void *waiter)
{
    return load_acquire(&((struct port_waiter *)waiter)->answer);
}

/* Leaves the queue, unless an answer has come by now. */
static void leave_queue(const char *port, shared_offset me)
{
    struct port_waiter *waiter = shared_at(me);
    spin_lock(&job->lock);
    if (!is_answered(waiter)) {
        ASSERT(*find(port, true)); /* closing a port answers all its waiters */
        shared_offset *link = &((struct directory_entry *)shared_at(*find(port, true)))->waiters;
        while (*link != me)
            link = &((struct port_waiter *)shared_at(*link))->next;
        *link = waiter->next;
    }
    spin_unlock(&job->lock);
}

shared_offset port_connect(const char *port, struct comm *comm, bool accepts, double seconds)
{
    shared_offset me = shared_allocate_or_die(sizeof(struct port_waiter));
    struct port_waiter *waiter = shared_at(me);
    *waiter = (struct port_waiter){
        .channel_id = job_take_context_ids(1), .process = self->index, .accepts = accepts};
    match_or_enqueue(port, me);
    if (seconds < 0)
        wait_until(WAIT_OTHER, is_answered, waiter);
    for (uint64_t start = now_ns();
         !is_answered(waiter) && (double)(now_ns() - start) < seconds * 1e9;)
        nap_until_readable(-1);
    leave_queue(port, me);

    uint64_t answer = load_acquire(&waiter->answer);
    struct setup_channel channel = channel_of_id(waiter->channel_id, &comm->object);
    shared_free(me, sizeof *waiter);
    if (answer == PORT_CLOSED)
        return shared_group_of_error(refuse_port(port), 0);
    if (!answer)
        return shared_group_of_error(fail(MPI_ERR_PORT, "nobody called %s on port \"%s\" in time",
                                          accepts ? "MPI_Comm_connect" : "MPI_Comm_accept", port),
                                     0);
    return exchange_groups(&channel, (int)answer - 1, comm->group);
}

struct greeting {
    uint64_t job_key, channel_id, process;
};

static int swap_greetings(int socket, const struct greeting *mine, struct greeting *theirs)
{
    if (send(socket, mine, sizeof *mine, MSG_NOSIGNAL) != sizeof *mine)
        return fail(MPI_ERR_ARG, "fd is %d, but must be a connected socket: %s", socket,
                    strerror(errno));
    for (size_t got = 0; got < sizeof *theirs;) {
        if (!nap_until_readable(socket))
            continue;
        ssize_t bytes = recv(socket, (char *)theirs + got, sizeof *theirs - got, 0);
        if (bytes < 0 && (errno == EINTR || errno == EAGAIN))
            continue;
        if (bytes <= 0)
            return fail(MPI_ERR_OTHER, "the other end of fd %d closed without MPI_Comm_join",
                        socket);
        got += (size_t)bytes;
    }
    if (theirs->job_key != mine->job_key)
        return fail(MPI_ERR_UNSUPPORTED_OPERATION,
                    "the other end of fd %d is not in this job; " ONE_LAUNCH, socket);
    return MPI_SUCCESS;
}

shared_offset socket_join(int socket, struct comm *comm)
{
    struct greeting mine = {job->key, job_take_context_ids(1), (uint64_t)self->index}, theirs = {0};
    int error = swap_greetings(socket, &mine, &theirs);
    if (error)
        return shared_group_of_error(error, 0);
    struct setup_channel channel =
        channel_of_id(MIN(mine.channel_id, theirs.channel_id), &comm->object);
    return exchange_groups(&channel, (int)theirs.process, comm->group);
}
