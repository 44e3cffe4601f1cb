/* Tells plumbing from code that a person looks for, by a function's name and kind. Any thread. */
#pragma once

#include "engine/query/hw-steps.h"

typedef enum {
  HW_PLUMBING_NONE,
  HW_PLUMBING_STANDARD, /* of a standard library, whose calls to itself say little */
  HW_PLUMBING_GLUE,     /* it only passes a call on */
  HW_PLUMBING_ENTRY,    /* where a program or thread may begin, such as main */
  HW_PLUMBING_START,    /* starts a program or thread, so whatever called it is start-up code too */
} HwPlumbing;

HwPlumbing hw_plumbing_classify (const char *name, HwCodeKind kind);

/* Whether all that runs under the function is garbage collection. */
gboolean hw_plumbing_is_collector (const char *name, HwCodeKind kind);

/* Whether the step @body is the second of the two frames that a C# compiler makes of one call to an
 * async method. @above is the function of the nearest frame above it that is not plumbing. */
gboolean hw_plumbing_is_async_body (const HwProfile *profile, const HwStackStep *steps,
                                    guint32 body, guint32 above);
