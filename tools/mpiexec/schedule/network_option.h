/* The value of --network, such as 50us,1GB/s. instruments/schedule/network.h has the model. */
#ifndef CHALK_MPIEXEC_SCHEDULE_NETWORK_OPTION_H
#define CHALK_MPIEXEC_SCHEDULE_NETWORK_OPTION_H

#include "instruments/notes.h"

/* Returns null, or a sentence to free. */
char *parse_network(const char *text, struct network_model *model);

#endif
