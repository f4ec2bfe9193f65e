/* The tests that have failed in Python ranks, for a job that ends before its runner prints them. */
#ifndef CHALK_MPIEXEC_REPORT_FAILED_TESTS_H
#define CHALK_MPIEXEC_REPORT_FAILED_TESTS_H

#include "tools/mpiexec/report/report.h"

/* Puts reports of a few of them at the head of a list, and returns the new head. */
struct report *failed_tests_before(struct report *others);

#endif
