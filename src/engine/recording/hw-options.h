/* What to record, and how. hw-option-table.c has the defaults, the limits and the rules. */
#pragma once

#include "engine/linux/hw-grant.h"
#include "engine/recording/hw-modes.h"
#include "engine/recording/hw-target.h"

/* Owns its strings, and a reference to its grant. */
typedef struct {
  HwTarget target;
  char *folder;      /* the working folder; NULL for ours */
  char *input;       /* the file that the program reads, relative to that folder; or NULL */
  char *built;       /* if the command names a project: the program that its build made */
  GStrv environment; /* NAME=VALUE, laid over our own; may be NULL */
  char *output;      /* the session file */
  char *cover;       /* the modules to cover, as patterns parted by commas; NULL for its own */

  gboolean kernel;     /* show the kernel's frames */
  gboolean loading;    /* sample the loader's work too */
  gboolean ask_rights; /* use the kernel sampler, with rights from polkit if ours fall short */
  HwSampler sampler;

  HwGrant *grant; /* the rights for the system or @ask_rights, or NULL to do with our own */

  HwModes modes;
  HwEvents events;
  guint interval_us;
  guint snapshot_interval_ms; /* between the exact modes' snapshots */
  guint alloc_interval;       /* bytes between sampled allocations; 0 to count them all */
  guint heap_limit_mib;       /* the largest heap to take a snapshot of */
  guint depth;
  guint buffer_mib; /* for each process; 0 for the mode's default */
  gint64 duration;  /* nanoseconds until the program is ended or let go of; 0 for no limit */

  gboolean children;       /* follow the processes it starts */
  gboolean threads;        /* follow threads other than the first */
  gboolean inlining;       /* let .NET and Mono inline methods */
  gboolean wait_children;  /* record until the last descendant exits */
  gboolean fold_recursion; /* these two cut the cost of counting calls */
  gboolean own_code;
  gboolean capture_output; /* detach it from our terminal, and keep what it prints */
  gboolean terminal;       /* with that, give it a terminal of its own */
  gboolean debuginfod;     /* download the debug information that this machine lacks */
} HwOptions;

/* Returns the defaults, with no command and no output. */
HwOptions *hw_options_new (void);
HwOptions *hw_options_copy (const HwOptions *self);
void hw_options_free (HwOptions *self);

/* The sampler that the options call for. HW_SAMPLER_AUTO leaves the choice to the program's kind.
 */
HwSampler hw_options_get_sampler (const HwOptions *self);
/* Takes @environment, and returns it with the variables that the user set. */
GStrv hw_options_add_environment (const HwOptions *self, GStrv environment);

/* The sampling events that the kernel sampler would need. */
HwGrantRequest hw_options_get_grant_request (const HwOptions *self);

/* Fails with HW_ERROR_USAGE, naming the value that is out of range, or with HW_ERROR_FAILED for
 * what a sandbox rules out. */
gboolean hw_options_check (const HwOptions *self, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwOptions, hw_options_free)
