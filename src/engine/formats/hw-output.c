#include "engine/formats/hw-output.h"

#define FLUSH_SIZE (128U << 10)

void
hw_output_init (HwOutput *self, const HwExport *job, GOutputStream *stream)
{
  *self = (HwOutput){ .text = g_string_new (NULL), .job = job, .stream = stream };
}

void
hw_output_clear (HwOutput *self)
{
  if (self->text != NULL)
    g_string_free (self->text, TRUE);
  g_clear_error (&self->error);
  *self = (HwOutput){ 0 };
}

static void
flush (HwOutput *self, double fraction)
{
  const HwExport *job = self->job;

  if (self->error == NULL &&
      !g_cancellable_set_error_if_cancelled (job->cancellable, &self->error) &&
      g_output_stream_write_all (self->stream, self->text->str, self->text->len, NULL,
                                 job->cancellable, &self->error) &&
      job->progress != NULL)
    job->progress (fraction, job->progress_data);
  g_string_truncate (self->text, 0);
}

gboolean
hw_output_step (HwOutput *self, guint64 n_done, guint64 n_items)
{
  if (self->text->len >= FLUSH_SIZE)
    flush (self, (double) n_done / (double) MAX (n_items, 1));
  return self->error == NULL;
}

gboolean
hw_output_finish (HwOutput *self, GError **error)
{
  flush (self, 1);
  if (self->error != NULL)
    g_propagate_error (error, g_error_copy (self->error));
  return self->error == NULL;
}
