/* The modes, the samplers and the kinds of event that a user can ask for, by name. Any thread. */
#pragma once

#include "engine/model/hw-rows.h"
#include "engine/recording/hw-target.h"
#include "wire/hw-shared.h"

#define HW_DEFAULT_EVENTS                                                                          \
  (HW_EVENTS_JIT | HW_EVENTS_GC | HW_EVENTS_EXCEPTIONS | HW_EVENTS_THREADS | HW_EVENTS_LOADS |     \
   HW_EVENTS_POOL | HW_EVENTS_MARKS | HW_EVENTS_LOCKS)

typedef enum {
  HW_SAMPLER_AUTO,
  HW_SAMPLER_AGENT,
  HW_SAMPLER_KERNEL,
  HW_SAMPLER_PTRACE,
  HW_SAMPLER_RUNTIME, /* the agent, with wall-clock samples from a runtime that can give them */
  HW_SAMPLER_WAITS,   /* only a plan chooses it: it sees no running code */
} HwSampler;

/* A row whose name is NULL ends a table. Translate the title and the description. */
typedef struct {
  guint flags;
  const char *name; /* as the command line takes it */
  const char *title;
  const char *description;
  HwTargetSet targets; /* that a mode can record */
  gboolean reads_proc; /* so the mode cannot work from a sandbox, which hides the target */
} HwChoice;

const HwChoice *hw_modes_list (void);
const HwChoice *hw_events_list (void);

/* Returns the row with exactly these flags, or NULL. */
const HwChoice *hw_choices_find (const HwChoice *choices, guint flags);

/* Whether one of @targets can be recorded in this mode, and no sandbox rules it out. */
gboolean hw_modes_apply (HwModes modes, HwTargetSet targets);

/* Fails with HW_ERROR_USAGE, listing the choices. */
gboolean hw_sampler_parse (const char *text, HwSampler *sampler, GError **error);
/* Each takes names parted by commas, and fails with HW_ERROR_USAGE, listing the choices. */
gboolean hw_modes_parse (const char *text, HwModes *modes, GError **error);
/* "none" and "" stand for no events. */
gboolean hw_events_parse (const char *text, HwEvents *events, GError **error);
/* Returns a new string that hw_events_parse() reads back. */
char *hw_events_to_string (HwEvents events);
