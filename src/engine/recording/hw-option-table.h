/* The one table of a recording's options: their defaults and limits, what each goes with, and how
 * the command line and the window's form present it. Any thread. */
#pragma once

#include "engine/recording/hw-options.h"

/* Each names the type of the option's field in HwOptions. */
typedef enum {
  HW_OPTION_SWITCH,  /* gboolean; one that starts on has the flag --no-NAME */
  HW_OPTION_COUNT,   /* guint */
  HW_OPTION_SECONDS, /* gint64, in nanoseconds; 0 for no limit */
  HW_OPTION_TEXT,    /* char *, or NULL */
  HW_OPTION_MODE,    /* HwModes */
  HW_OPTION_EVENTS,  /* HwEvents */
  HW_OPTION_SAMPLER, /* HwSampler */
  HW_OPTION_PROCESS, /* HwTarget, which the option makes a process */
  HW_OPTION_SYSTEM,  /* HwTarget, which the option makes the system */
} HwOptionType;

/* A row under the form's Options: a switch, a count, seconds, text, the events or the sampler. */
typedef struct {
  guint place; /* from 1; 0 for an option that has no such row */
  const char *title;
  const char *description;
  HwTargetSet special_for; /* these targets have the next description instead */
  const char *special_description;
  guint step;
  guint max; /* for a number without a range */
} HwOptionRow;

/* An option whose name is NULL ends the table. Translate every text but the name. */
typedef struct {
  const char *name; /* of the flag, the form's property and a preset's member */
  HwOptionType type;
  gsize offset; /* in HwOptions */
  const char *help;
  const char *placeholder;
  char letter;

  guint initial; /* of a switch, a count or a choice; the others start empty */
  guint min, max;
  const char *out_of_range; /* takes the two limits and the value; NULL for no range */

  /* Where it has an effect, or 0 for everywhere. Elsewhere the form hides it, and
   * hw_options_check() lets it pass unless one of the refusals applies. */
  HwTargetSet targets;
  HwModes modes;
  const char *refusal_for_process;
  const char *refusal_for_mode;
  gboolean needs_kernel; /* it chooses the kernel sampler, and goes with no other */

  HwOptionRow row;
} HwOption;

/* In the order of --help. */
const HwOption *hw_option_table_list (void);
/* Returns NULL if there is none. */
const HwOption *hw_option_table_find (const char *name);

/* The option's field in @options. */
#define hw_option_field(self, type, options) G_STRUCT_MEMBER (type, (options), (self)->offset)

/* Whether @options differ from the default in this option. */
gboolean hw_option_is_set (const HwOption *self, const HwOptions *options);

/* Whether it has an effect on one of @targets in @modes, and no sandbox rules it out. */
gboolean hw_option_applies (const HwOption *self, HwTargetSet targets, HwModes modes);
