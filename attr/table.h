/* Where attributes are kept: each is in its object's list, which gives the order, and in one hash
 * table for all objects, which finds it. Every operation here takes constant time on average. */
#ifndef CHALK_ATTR_TABLE_H
#define CHALK_ATTR_TABLE_H

#include "attr/attr.h"

/* Stores a copy as the object's newest attribute. It hides any other with the same key. */
void attr_table_add(struct object *object, const struct attribute *attribute);

/* Frees the attribute. */
void attr_table_remove(struct attribute *attribute);

/* Null if the object has no attribute with this key. */
struct attribute *attr_table_find(const struct object *object, int key);

#endif
