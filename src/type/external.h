/* external32, the standard's portable form of data: big-endian, IEEE, fixed sizes, no padding. */
#ifndef CHALK_TYPE_EXTERNAL_H
#define CHALK_TYPE_EXTERNAL_H

#include "src/type/type.h"

/* Writes count * external_size bytes. Fails with MPI_ERR_CONVERSION for a value, such as a large
 * MPI_LONG, that the shorter external form cannot hold. */
int external_pack(const struct buffer *buffer, void *external);

/* Reads the whole elements among the first `bytes` bytes. Returns the bytes of data that it stored.
 */
size_t external_unpack(const struct buffer *buffer, const void *external, size_t bytes);

#endif
