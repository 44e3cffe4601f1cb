/* Stands in front of the two calls that add a seccomp filter. Safe in a signal handler. */
#pragma once

/* As syscall(), for SYS_seccomp and for SYS_prctl with PR_SET_SECCOMP. */
long hw_wrap_seccomp (long number, long a, long b, long c, long d, long e);
