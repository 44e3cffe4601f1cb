/* The seccomp filters that the target adds. A filter may kill a process for a call that it does not
 * expect, so the agent keeps a copy of each and makes no call that one forbids. A filter that was
 * added behind its back could forbid anything. Safe in a signal handler. */
#pragma once

#include <linux/filter.h>
#include <stdbool.h>

/* As hw_syscall6(), but fails with EPERM where a filter would not let the call through. */
long hw_seccomp_call (long number, long a, long b, long c, long d, long e, long f);

/* Whether the process, which must have one thread, has no more filters than the @n_known that are
 * harmless or on record. */
bool hw_seccomp_check_count (unsigned n_known);
unsigned hw_seccomp_get_count (void);
bool hw_seccomp_has_unknown_filter (void);

/* Whether a process can go on being recorded once it has added @filter. */
bool hw_seccomp_spares_recording (const struct sock_fprog *filter);
/* Call it before @filter is added, and pass the result on afterwards. */
void *hw_seccomp_begin_adding (const struct sock_fprog *filter);
void hw_seccomp_end_adding (void *copy, bool was_added);

/* Whether a new process could be recorded. */
bool hw_seccomp_allows_start (void);

/* Whether a ring for marks can be made and handed over. */
bool hw_seccomp_allows_marks (void);
/* A filter that an earlier program added forbids that. */
void hw_seccomp_inherit_no_marks (void);
