/* The facts about a profile as a whole: what ran, how it was measured and how it ended. */
#pragma once

#include <glib.h>

typedef enum {
  HW_END_UNKNOWN,  /* still recording, cut short, or imported */
  HW_END_EXITED,   /* exit_status is the program's */
  HW_END_SIGNALED, /* exit_status is 128 plus the signal */
  HW_END_STOPPED,  /* the recording stopped and the program ran on */
  HW_END_ENDED,    /* Hotwick ended the program, on request or at the set duration */
  HW_N_ENDS
} HwEnd;

/* Owns its strings, any of which may be NULL. They are valid UTF-8. */
typedef struct {
  GStrv command;
  char *folder;
  char *mode;         /* as --mode takes it */
  char *sampler;      /* the clock in use: "perf", "timer" or "suspend" */
  char *origin;       /* the foreign format it was imported from */
  char *view_state;   /* JSON, private to the window */
  GStrv suppressions; /* patterns for leaks that are not to count: see hw-suppressions.h */

  gint64 started_at; /* microseconds since 1970; 0 if unknown */
  gint64 duration;
  gint64 interval; /* between samples, or an exact mode's snapshots, as asked for */
  gint64 lost_samples;
  gint64 truncated_samples;
  gint64 unrecorded_cpu; /* the CPU time of the processes that ran without being recorded */
  guint n_unrecorded;    /* how many of those are known; at least 1 if they have any time */
  gint64 in_step_cpu;    /* under [unsampled], as the program ran in step with the kernel's tick */
  guint n_processors;
  guint format_version; /* of the session file it was read from, or 0 */

  HwEnd end;
  int exit_status;        /* -1 if unknown */
  gboolean complete;      /* nothing is missing from the end */
  gboolean untimed;       /* the samples' times mean nothing, as in folded stacks */
  gboolean lacks_data;    /* an unknown amount: it was paused, or a warning says what is missing */
  gboolean is_estimate;   /* allocations were sampled, not counted */
  gboolean left_children; /* the program exited, and children of it outlived the recording */
} HwInfo;

void hw_info_init (HwInfo *self);
/* Fills @copy, which must hold nothing, with its own copy of @self. */
void hw_info_copy (const HwInfo *self, HwInfo *copy);
void hw_info_clear (HwInfo *self);
