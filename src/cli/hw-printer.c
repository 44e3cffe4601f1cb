#include "cli/hw-printer.h"

#include "engine/base/hw-atomic-file.h"
#include "engine/query/hw-colour.h"
#include "engine/query/hw-text.h"

#include <gio/gunixoutputstream.h>
#include <math.h>
#include <unistd.h>

#define BUFFER_SIZE 65536
/* Containers deeper than this stay on one line, so that a row of a table is a line. */
#define BROKEN_DEPTH 2

struct _HwPrinter {
  GOutputStream *stream;
  GString *buffer;
  GError *error;
  GString *closers;  /* of the open containers */
  gboolean is_empty; /* the innermost container */
};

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
  self->closers = g_string_new (NULL);
  return self;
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
  g_string_free (self->closers, TRUE);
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

/* Escapes more than JSON asks for, because it may well go to a terminal. */
static void
quote (HwPrinter *self, const char *text)
{
  g_autofree char *mended = g_utf8_validate (text, -1, NULL) ? NULL : g_utf8_make_valid (text, -1);

  g_string_append_c (self->buffer, '"');
  for (const char *at = mended != NULL ? mended : text; *at != '\0'; at = g_utf8_next_char (at)) {
    gunichar character = g_utf8_get_char (at);

    if (character == '"' || character == '\\')
      g_string_append_c (self->buffer, '\\');
    if (hw_text_is_printable (character))
      g_string_append_unichar (self->buffer, character);
    else
      g_string_append_printf (self->buffer, "\\u%04x", character);
  }
  g_string_append_c (self->buffer, '"');
}

static void
break_line (HwPrinter *self)
{
  hw_printer_blank (self);
  for (gsize i = 0; i < self->closers->len; i++)
    g_string_append (self->buffer, "  ");
}

static void
begin_value (HwPrinter *self, const char *key)
{
  if (self->closers->len == 0)
    return;

  if (!self->is_empty)
    g_string_append_c (self->buffer, ',');
  if (self->closers->len <= BROKEN_DEPTH)
    break_line (self);
  else if (!self->is_empty)
    g_string_append_c (self->buffer, ' ');
  self->is_empty = FALSE;

  if (key != NULL) {
    quote (self, key);
    g_string_append (self->buffer, ": ");
  }
}

static void
begin_container (HwPrinter *self, const char *key, const char *brackets)
{
  begin_value (self, key);
  g_string_append_c (self->buffer, brackets[0]);
  g_string_append_c (self->closers, brackets[1]);
  self->is_empty = TRUE;
}

void
hw_printer_begin_object (HwPrinter *self, const char *key)
{
  begin_container (self, key, "{}");
}

void
hw_printer_begin_array (HwPrinter *self, const char *key)
{
  begin_container (self, key, "[]");
}

void
hw_printer_end (HwPrinter *self)
{
  char closer = self->closers->str[self->closers->len - 1];

  g_string_truncate (self->closers, self->closers->len - 1);
  if (self->closers->len < BROKEN_DEPTH && !self->is_empty)
    break_line (self);
  g_string_append_c (self->buffer, closer);
  self->is_empty = FALSE;
  if (self->closers->len == 0)
    hw_printer_blank (self);
}

static void
write_literal (HwPrinter *self, const char *key, const char *text)
{
  begin_value (self, key);
  g_string_append (self->buffer, text);
}

void
hw_printer_string (HwPrinter *self, const char *key, const char *value)
{
  write_literal (self, key, value != NULL ? "" : "null");
  if (value != NULL)
    quote (self, value);
}

void
hw_printer_int (HwPrinter *self, const char *key, gint64 value)
{
  char text[24];

  g_snprintf (text, sizeof text, "%" G_GINT64_FORMAT, value);
  write_literal (self, key, text);
}

void
hw_printer_double (HwPrinter *self, const char *key, double value)
{
  char text[G_ASCII_DTOSTR_BUF_SIZE];

  write_literal (self, key,
                 isfinite (value) ? g_ascii_formatd (text, sizeof text, "%.9g", value) : "null");
}

void
hw_printer_boolean (HwPrinter *self, const char *key, gboolean value)
{
  write_literal (self, key, value ? "true" : "false");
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
