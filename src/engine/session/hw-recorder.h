/* The work of a recording: hears the supervisor, drains the sources, writes the file and publishes
 * snapshots. It runs on one thread, and any other may give it orders. */
#pragma once

#include "engine/model/hw-profile.h"
#include "engine/recording/hw-options.h"
#include "engine/session/hw-console.h"
#include "engine/session/hw-launcher.h"
#include "engine/symbols/common/hw-downloads.h"

typedef struct _HwRecorder HwRecorder;

typedef enum {
  HW_ORDER_PAUSE, /* the value is TRUE or FALSE */
  HW_ORDER_STOP,
  HW_ORDER_END_PROGRAM,
  HW_ORDER_SIGNAL, /* the value is its number */
  HW_ORDER_SKIP_SYMBOLS,
  HW_ORDER_TAKE_SNAPSHOT,
} HwRecorderOrder;

/* Called on the recorder's thread. Each takes over the error or the reference that it is given. */
typedef struct {
  void (*register_failed) (gpointer data, GError *error);
  void (*deregister_failed) (gpointer data, GError *error);
  void (*output_updated) (gpointer data);
  void (*profile_updated) (gpointer data, HwProfile *profile, gboolean naming);
  /* The program has exited, and the recording goes on for its descendants. */
  void (*only_children_left) (gpointer data);
  /* The recording is over. @launcher is NULL unless a program whose output is captured runs on. */
  void (*released) (gpointer data, HwLauncher *launcher);
} HwRecorderListener;

typedef struct {
  GError *error; /* these two are the caller's to free */
  char *backup;
  gboolean has_file;
  gboolean left_children;
} HwOutcome;

/* Starts the program, and just before that calls @starting with @data. @options and @output must
 * outlast the result. */
HwRecorder *hw_recorder_new (const HwOptions *options, HwConsole *output, GHookFunc starting,
                             gpointer data, GError **error);
void hw_recorder_free (HwRecorder *self);

/* Of the program or the process that is attached to, or 0. Any thread. */
guint32 hw_recorder_get_pid (HwRecorder *self);

/* Before hw_recorder_run(). Returns a new descriptor for the program's terminal, or -1. */
int hw_recorder_take_terminal (HwRecorder *self);

/* Returns a new snapshot. Not while hw_recorder_run() is at work. */
HwProfile *hw_recorder_snapshot (HwRecorder *self);

/* Returns when the recording is over and the file is closed. Call it once. */
HwOutcome hw_recorder_run (HwRecorder *self, const HwRecorderListener *listener, gpointer data);

void hw_recorder_order (HwRecorder *self, HwRecorderOrder order, int value);
/* Any thread. They belong to @self. */
HwDownloads *hw_recorder_get_downloads (HwRecorder *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwRecorder, hw_recorder_free)
