/* The value of --network, such as 50us,1GB/s. instruments/simulation/flight.h has the model. */
#ifndef CHALK_MPIEXEC_SCHEDULE_NETWORK_OPTION_H
#define CHALK_MPIEXEC_SCHEDULE_NETWORK_OPTION_H

#include "src/base/support.h"

/* Both are 0 without --network. */
struct network_model {
    double latency_seconds, bytes_per_second;
};

/* Returns null, or a sentence to free. */
char *parse_network(const char *text, struct network_model *model);

#endif
