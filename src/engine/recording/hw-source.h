/* Something that adds data to a recording. To add a kind, add a row to sources/hw-sources.c.
 *
 * prepare(), connect() and attach() are called on the session's thread, and the rest on the
 * recorder's. Any function but free() may be NULL. */
#pragma once

#include "engine/recording/hw-plan.h"
#include "engine/recording/hw-recording.h"
#include "wire/hw-control.h"
#include "wire/hw-socket.h"

/* A packet from the supervisor, with what came with it. */
typedef struct {
  HwControlPacket packet;
  gsize text_length;
  int fds[HW_SOCKET_MAX_FDS]; /* closed at the next packet, unless somebody sets them to -1 */
} HwDelivery;

typedef struct _HwSource HwSource;

typedef struct {
  gboolean (*prepare) (HwSource *self, HwPlan *plan, GError **error);
  /* The supervisor is waiting, and the target has yet to start. */
  gboolean (*connect) (HwSource *self, const HwPlan *plan, guint32 supervisor, GError **error);
  /* The supervisor is watching a process that was already running. */
  gboolean (*attach) (HwSource *self, const HwPlan *plan, GError **error);
  /* Every packet from the supervisor, from HW_CONTROL_STARTED on. */
  void (*receive) (HwSource *self, HwDelivery *delivery);
  /* About twenty times a second. */
  void (*drain) (HwSource *self);
  /* The recording is over: takes the last data and lets go of the target. */
  void (*stop) (HwSource *self);
  /* After that: waits for the target to be rid of what attach() put into it. */
  gboolean (*detach) (HwSource *self, GError **error);
  void (*free) (HwSource *self);
  /* Samples from outside the target, once for each interval or as often as the recorder can afford.
   * Returns FALSE if this recording has no use for it. */
  gboolean (*poll) (HwSource *self);
} HwSourceClass;

/* The first member of each kind's own structure. */
struct _HwSource {
  const HwSourceClass *class;
  HwRecording *recording;
};

/* Returns a new source, or NULL if the recording has no use for it. */
typedef HwSource *HwSourceNew (HwRecording *recording);
