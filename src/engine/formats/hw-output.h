/* An exporter's buffered output, with its progress and cancellation. One thread at a time. */
#pragma once

#include "engine/formats/hw-formats.h"

typedef struct {
  GString *text; /* append to this */

  /*< private >*/
  const HwExport *job;
  GOutputStream *stream;
  GError *error;
} HwOutput;

/* @job and @stream must outlive it. */
void hw_output_init (HwOutput *self, const HwExport *job, GOutputStream *stream);
void hw_output_clear (HwOutput *self);

/* Call it after each item. It writes the text once there is enough, and returns FALSE from the
 * first failure on. */
gboolean hw_output_step (HwOutput *self, guint64 n_done, guint64 n_items);
/* Writes the rest, or gives the failure. */
gboolean hw_output_finish (HwOutput *self, GError **error);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (HwOutput, hw_output_clear)
