#include "cli/hw-printer.h"

#include "engine/base/hw-atomic-file.h"
#include "engine/formats/hw-json-writer.h"
#include "engine/query/hw-colour.h"
#include "engine/query/hw-heap.h"
#include "engine/query/hw-text.h"

#include <gio/gunixoutputstream.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define BUFFER_SIZE 65536
#define USUAL_WIDTH 80       /* of a terminal that does not say */
#define FEWEST_NAME_CHARS 24 /* rather than lose the name, a row wraps */

struct _HwPrinter {
  GOutputStream *stream;
  GString *buffer;
  GError *error;
  HwJsonWriter *json;
  guint width;
};

static guint
measure_terminal (void)
{
  struct winsize size;

  if (ioctl (STDOUT_FILENO, TIOCGWINSZ, &size) != 0)
    return 0;
  return size.ws_col > 0 ? size.ws_col : USUAL_WIDTH;
}

HwPrinter *
hw_printer_new (const char *path, GError **error)
{
  GOutputStream *stream =
      path == NULL || g_str_equal (path, "-")
          ? g_unix_output_stream_new (STDOUT_FILENO, FALSE)
          : (GOutputStream *) hw_atomic_file_new (path, HW_ATOMIC_FILE_KEEP_MODE, error);
  HwPrinter *self;

  if (stream == NULL)
    return NULL;

  self = g_new0 (HwPrinter, 1);
  self->stream = stream;
  self->buffer = g_string_new (NULL);
  self->json = hw_json_writer_new (self->buffer, HW_JSON_READABLE);
  self->width = HW_IS_ATOMIC_FILE (stream) ? 0 : measure_terminal ();
  if (self->width > 0)
    hw_text_group_plain_digits ();
  return self;
}

guint
hw_printer_get_width (HwPrinter *self)
{
  return self->width;
}

char *
hw_printer_fit_name (HwPrinter *self, const char *name, gsize n_others)
{
  if (self->width == 0)
    return g_strdup (name);
  return hw_text_fit (name, MAX (self->width - MIN (n_others, self->width), FEWEST_NAME_CHARS));
}

static void
flush_above (HwPrinter *self, gsize length)
{
  if (self->buffer->len <= length)
    return;
  if (self->error == NULL)
    g_output_stream_write_all (self->stream, self->buffer->str, self->buffer->len, NULL, NULL,
                               &self->error);
  g_string_truncate (self->buffer, 0);
}

gboolean
hw_printer_finish (HwPrinter *self, GError **error)
{
  flush_above (self, 0);
  if (self->error != NULL) {
    g_propagate_error (error, g_steal_pointer (&self->error));
    return FALSE;
  }
  return !HW_IS_ATOMIC_FILE (self->stream) ||
         (hw_atomic_file_sync (HW_ATOMIC_FILE (self->stream), error) &&
          hw_atomic_file_commit (HW_ATOMIC_FILE (self->stream), error));
}

void
hw_printer_free (HwPrinter *self)
{
  g_object_unref (self->stream);
  g_string_free (self->buffer, TRUE);
  hw_json_writer_free (self->json);
  g_clear_error (&self->error);
  g_free (self);
}

void
hw_printer_line (HwPrinter *self, const char *format, ...)
{
  g_autofree char *text = NULL;
  g_autofree char *printable = NULL;
  va_list arguments;

  va_start (arguments, format);
  text = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  printable = hw_text_printable (text);
  g_string_append (self->buffer, g_strchomp (printable));
  hw_printer_blank (self);
}

void
hw_printer_blank (HwPrinter *self)
{
  g_string_append_c (self->buffer, '\n');
  flush_above (self, BUFFER_SIZE);
}

/* Returns the writer, after making room in its buffer. */
static HwJsonWriter *
get_json (HwPrinter *self)
{
  flush_above (self, BUFFER_SIZE);
  return self->json;
}

void
hw_printer_begin_object (HwPrinter *self, const char *key)
{
  hw_json_writer_begin_object (get_json (self), key);
}

void
hw_printer_begin_array (HwPrinter *self, const char *key)
{
  hw_json_writer_begin_array (get_json (self), key);
}

void
hw_printer_end (HwPrinter *self)
{
  hw_json_writer_end (get_json (self));
}

void
hw_printer_string (HwPrinter *self, const char *key, const char *value)
{
  hw_json_writer_string (get_json (self), key, value);
}

void
hw_printer_int (HwPrinter *self, const char *key, gint64 value)
{
  hw_json_writer_int (get_json (self), key, value);
}

void
hw_printer_double (HwPrinter *self, const char *key, double value)
{
  hw_json_writer_double (get_json (self), key, value);
}

void
hw_printer_boolean (HwPrinter *self, const char *key, gboolean value)
{
  hw_json_writer_boolean (get_json (self), key, value);
}

void
hw_printer_item (HwPrinter *self, const HwProfile *profile, HwItem item)
{
  gboolean is_code = item.kind == HW_ITEM_FUNCTION || item.kind == HW_ITEM_MODULE;
  const char *module = hw_item_get_module (profile, item);

  hw_printer_string (self, "name", hw_item_get_name (profile, item));
  hw_printer_string (self, "module", *module != '\0' ? module : NULL);
  hw_printer_string (self, "kind",
                     is_code ? hw_code_kind_get_name (hw_item_get_code_kind (profile, item))
                             : hw_item_kind_names[item.kind]);
  if (item.kind == HW_ITEM_PROCESS)
    hw_printer_int (self, "id", profile->processes[item.row].pid);
  if (item.kind == HW_ITEM_THREAD)
    hw_printer_int (self, "id", profile->threads[item.row].tid);
}

void
hw_printer_metric (HwPrinter *self, const HwProfile *profile, const HwMetric *metric)
{
  static const char *const units[] = { "count", "nanoseconds", "bytes" };

  G_STATIC_ASSERT (G_N_ELEMENTS (units) == HW_N_UNITS);
  hw_printer_string (self, "metric", profile->strings[metric->name]);
  hw_printer_string (self, "unit", units[metric->unit]);
  hw_printer_int (self, "decimals", metric->decimals);
}

void
hw_printer_strings (HwPrinter *self, const char *key, char *const *strings)
{
  hw_printer_begin_array (self, key);
  for (gsize i = 0; strings != NULL && strings[i] != NULL; i++)
    hw_printer_string (self, NULL, strings[i]);
  hw_printer_end (self);
}

void
hw_printer_snapshots (HwPrinter *self, const HwProfile *profile)
{
  hw_printer_begin_array (self, "snapshots");
  for (guint32 i = 0; i < profile->n_heap_snapshots; i++) {
    const HwHeapSnapshot *snapshot = &profile->heap_snapshots[i];

    hw_printer_begin_object (self, NULL);
    hw_printer_int (self, "time_ns", snapshot->time);
    hw_printer_int (self, "objects", snapshot->n_objects);
    hw_printer_int (self, "bytes", hw_heap_count (profile, i).bytes);
    if (snapshot->process != HW_NONE)
      hw_printer_int (self, "pid", profile->processes[snapshot->process].pid);
    if (snapshot->pause != 0)
      hw_printer_int (self, "pause_ns", snapshot->pause);
    hw_printer_string (self, "partial",
                       snapshot->partial != 0 ? profile->strings[snapshot->partial] : NULL);
    hw_printer_end (self);
  }
  hw_printer_end (self);
}
