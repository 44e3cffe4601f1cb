/* How long work reports its progress. */
#pragma once

#include <glib.h>

#define HW_PROGRESS_UNKNOWN (-1.0)

/* Called now and then, on the thread that does the work. @fraction is from 0 to 1, or
 * HW_PROGRESS_UNKNOWN when the size of the job is not known, as with a pipe. */
typedef void (*HwProgress) (double fraction, gpointer data);
