/* Runs a seccomp filter, which is classic BPF. Safe in a signal handler. */
#pragma once

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <stdbool.h>
#include <stddef.h>

/* Whether the kernel would carry out @call. The steps may be anything, and none runs twice. */
bool hw_bpf_allows (const struct sock_filter *steps, size_t length,
                    const struct seccomp_data *call);
