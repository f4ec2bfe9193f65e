/* Reads host lists and host files. It never asks a name server, which may take long or be absent.
 */
#include "tools/mpiexec/options/hosts.h"

#include "tools/mpiexec/options/text_file.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define SPACES " \t\r\n\v\f"
#define LONGEST_LINE 4096

static bool is_own_address(const char *text)
{
    struct in_addr four;
    struct in6_addr six;
    int family = inet_pton(AF_INET, text, &four) == 1   ? AF_INET
                 : inet_pton(AF_INET6, text, &six) == 1 ? AF_INET6
                                                        : AF_UNSPEC;
    if (family == AF_UNSPEC)
        return false;
    if (family == AF_INET ? ntohl(four.s_addr) >> 24 == IN_LOOPBACKNET : IN6_IS_ADDR_LOOPBACK(&six))
        return true;
    struct ifaddrs *interfaces;
    if (getifaddrs(&interfaces))
        return false;
    bool found = false;
    for (const struct ifaddrs *each = interfaces; each && !found; each = each->ifa_next) {
        const void *address = each->ifa_addr;
        if (address && each->ifa_addr->sa_family == family)
            found =
                family == AF_INET
                    ? ((const struct sockaddr_in *)address)->sin_addr.s_addr == four.s_addr
                    : IN6_ARE_ADDR_EQUAL(&((const struct sockaddr_in6 *)address)->sin6_addr, &six);
    }
    freeifaddrs(interfaces);
    return found;
}

/* True also if one is the other with a domain added. */
static bool same_name(const char *one, const char *other)
{
    size_t length = MIN(strlen(one), strlen(other));
    return length && strncasecmp(one, other, length) == 0 && strchr(".", one[length]) &&
           strchr(".", other[length]);
}

static bool is_own_name(const char *name)
{
    char own[HOST_NAME_MAX + 1] = "";
    return same_name(name, "localhost") || is_own_address(name) ||
           (gethostname(own, sizeof own) == 0 && same_name(name, own));
}

/* Courses give a machine names such as "master" in /etc/hosts. */
static bool is_own_alias(const char *name)
{
    FILE *file = fopen("/etc/hosts", "re");
    if (!file)
        return false;
    bool found = false;
    for (char line[LONGEST_LINE], *rest; !found && fgets(line, sizeof line, file);) {
        line[strcspn(line, "#")] = '\0';
        const char *address = strtok_r(line, SPACES, &rest);
        for (const char *alias; address && !found && (alias = strtok_r(NULL, SPACES, &rest));)
            found = strcasecmp(alias, name) == 0 && is_own_address(address);
    }
    fclose(file);
    return found;
}

static char *read_slots(const char *text, int *slots)
{
    if (parse_integer(text, 0, INT_MAX, slots))
        return NULL;
    return format_string("\"%s\" is not a number of slots", text);
}

/* [USER@]HOST[:SLOTS]. An IPv6 address goes bare, or in brackets if slots follow it. */
static char *read_host(char *text, int *slots)
{
    char *host = strchr(text, '@') ? strchr(text, '@') + 1 : text;
    char *colon = strchr(host, ':'), *bracket = strchr(host, ']');
    if (*host == '[' && bracket && strchr(":", bracket[1])) {
        host++;
        *bracket = '\0';
        colon = bracket[1] ? bracket + 1 : NULL;
    } else if (colon && strchr(colon + 1, ':')) {
        colon = NULL;
    }
    if (colon)
        *colon = '\0';
    if (!is_own_name(host) && !is_own_alias(host))
        return format_string(
            "\"%s\" is not this machine, and Chalk MPI runs a job on one machine only. The same "
            "program runs on a cluster's MPI without recompiling: see docs/cluster.md",
            host);
    *slots = 1;
    return colon ? read_slots(colon + 1, slots) : NULL;
}

/* A host, and then settings such as slots=4, of which the others mean nothing here. */
static char *read_entry(char *text, int *total)
{
    char *rest, *host = strtok_r(text, SPACES, &rest);
    if (!host)
        return NULL;
    int slots = 0;
    char *problem = read_host(host, &slots);
    for (char *key; !problem && (key = strtok_r(NULL, SPACES "=", &rest));) {
        const char *value = strtok_r(NULL, SPACES "=", &rest);
        if (!value)
            problem = format_string("\"%s\" follows the host, where slots=N should be", key);
        else if (!strcasecmp(key, "slots") || !strcasecmp(key, "cpu") || !strcasecmp(key, "count"))
            problem = read_slots(value, &slots);
    }
    *total = (int)MIN((int64_t)*total + slots, INT_MAX);
    return problem;
}

char *hosts_read_list(const char *list, int *slots)
{
    char *copy = format_string("%s", list), *rest = copy, *problem = NULL;
    for (char *entry; !problem && (entry = strsep(&rest, ","));)
        problem = read_entry(entry, slots);
    free(copy);
    return problem;
}

char *hosts_read_file(const char *path, int *slots)
{
    struct words lines = {0};
    char *problem = text_file_read(path, &lines);
    for (int i = 0; i < lines.count && !problem; i++) {
        lines.at[i][strcspn(lines.at[i], "#")] = '\0';
        problem = at_line(path, i + 1, read_entry(lines.at[i], slots));
    }
    words_free(&lines);
    return problem;
}
