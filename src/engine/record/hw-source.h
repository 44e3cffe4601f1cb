/* Something that adds data to a recording. To add a kind, add a row to the table in hw-recorder.c.
 *
 * prepare(), connect() and attach() are called on the session's thread, and the rest on the
 * recorder's. Any function but free() may be NULL. */
#pragma once

#include "engine/record/hw-launcher.h"
#include "engine/record/hw-recording.h"

typedef struct _HwSource HwSource;

typedef struct {
  gboolean (*prepare) (HwSource *self, HwPlan *plan, GError **error);
  /* The supervisor is waiting, and the target has yet to start. */
  gboolean (*connect) (HwSource *self, const HwPlan *plan, guint32 supervisor, GError **error);
  /* The supervisor is watching a process that was already running. */
  gboolean (*attach) (HwSource *self, const HwPlan *plan, GError **error);
  /* Every packet from the supervisor, from HW_CONTROL_STARTED on. */
  void (*receive) (HwSource *self, HwMail *mail);
  /* About twenty times a second. */
  void (*drain) (HwSource *self);
  /* The recording is over: takes the last data and lets go of the target. */
  void (*stop) (HwSource *self);
  /* After that: waits for the target to be rid of what attach() put into it. */
  gboolean (*detach) (HwSource *self, GError **error);
  void (*free) (HwSource *self);
  /* Samples from outside the target, once for each interval or as often as the recorder can afford.
   * Returns FALSE if this recording has no use for it. */
  gboolean (*look) (HwSource *self);
} HwSourceClass;

/* The first member of each kind's own structure. */
struct _HwSource {
  const HwSourceClass *class;
  HwRecording *recording;
};

/* Samples from the agents' rings. */
HwSource *hw_agent_source_new (HwRecording *recording);
/* Gets the agent into a running .NET process, and out again. */
HwSource *hw_dotnet_attach_source_new (HwRecording *recording);
/* Samples from perf_event_open(). */
HwSource *hw_kernel_source_new (HwRecording *recording);
/* Samples from stopping a running process's threads. */
HwSource *hw_ptrace_source_new (HwRecording *recording);
/* Adds nothing, but keeps threads on a busy machine in sight of the timer. */
HwSource *hw_dither_source_new (HwRecording *recording);
/* CPU usage and resident memory. */
HwSource *hw_usage_source_new (HwRecording *recording);
