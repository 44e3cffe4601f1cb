/* The engine's error domain. A message names the thing, the cause and the remedy. */
#pragma once

#include <glib.h>

#define HW_ERROR (hw_error_quark ())

typedef enum {
  HW_ERROR_FAILED,
  HW_ERROR_USAGE,        /* an option or query that makes no sense */
  HW_ERROR_NOT_FOUND,    /* the program to record does not exist */
  HW_ERROR_NOT_RUNNABLE, /* it exists, but cannot be executed */
  HW_ERROR_UNSUPPORTED,  /* it runs, but cannot be profiled in this way */
  HW_ERROR_NO_AGENT,     /* it cannot load the agent, but the kernel could sample it */
  HW_ERROR_NO_PERF,      /* the kernel sampler is not allowed, but ptrace could sample it */
  HW_ERROR_DAMAGED,      /* a file of a known kind that cannot be read */
  HW_ERROR_TOO_NEW,      /* a session from a later release */
  HW_ERROR_UNKNOWN_FORMAT,
  HW_ERROR_NOT_MEASURED, /* a metric whose zeros mean nothing */
} HwError;

GQuark hw_error_quark (void);
