#include "hw-test-symbols.h"

#include <glib/gstdio.h>
#include <stdlib.h>
#include <string.h>

const char *
hw_test_get_source (const char *name)
{
  g_autofree char *path = g_test_build_filename (G_TEST_DIST, "symbols", "programs", name, NULL);
  g_autofree char *real = realpath (path, NULL);

  g_assert_nonnull (real);
  return g_intern_string (real);
}

void
hw_test_shell (const char *format, ...)
{
  g_autofree char *command = NULL;
  g_autoptr (HwTestRun) run = NULL;
  va_list arguments;

  va_start (arguments, format);
  command = g_strdup_vprintf (format, arguments);
  va_end (arguments);

  run = hw_test_run ("sh", "-ec", "cd \"$1\"; P=$2; eval \"$3\"", "sh", hw_test_scratch (""),
                     hw_test_get_source ("."), command);
  if (run->status != 0)
    g_error ("%s failed:\n%s%s", command, run->out, run->err);
}

HwTestNames *
hw_test_names_new (void)
{
  HwTestNames *self = g_new0 (HwTestNames, 1);

  self->builder = hw_builder_new ();
  self->symbolizer = hw_symbolizer_new (self->builder);
  hw_symbolizer_set_debug_folders (self->symbolizer,
                                   (const char *const[]){ hw_test_scratch ("debug"), NULL });
  return self;
}

guint32
hw_test_names_add (HwTestNames *self, const char *path)
{
  return self->module =
             hw_symbolizer_add_module (self->symbolizer, &(HwModuleFile){ path, .fd = -1 });
}

HwTestNames *
hw_test_names_open (const char *program)
{
  g_autoptr (HwTestRun) run = hw_test_run (hw_test_scratch (program));
  HwTestNames *self = hw_test_names_new ();

  g_assert_cmpint (run->status, ==, 0);
  self->marks = g_strconcat ("\n", run->out, NULL);
  hw_test_names_add (self, hw_test_scratch (program));
  return self;
}

void
hw_test_names_free (HwTestNames *self)
{
  hw_symbolizer_free (self->symbolizer);
  hw_builder_free (self->builder);
  g_free (self->marks);
  g_free (self);
}

guint64
hw_test_names_find_mark (HwTestNames *self, const char *label, guint *line)
{
  g_autofree char *start = g_strdup_printf ("\n%s ", label);
  char *at = strstr (self->marks, start);
  guint64 offset;

  g_assert_nonnull (at);
  offset = g_ascii_strtoull (at + strlen (start), &at, 16);
  if (line != NULL)
    *line = g_ascii_strtoull (at, NULL, 10);
  return offset;
}

const HwLocation *
hw_test_names_get_location (HwTestNames *self, guint32 frame)
{
  g_assert_true (hw_symbolizer_wait (self->symbolizer, -1));
  return hw_test_row (self, LOCATIONS, HwLocation,
                      hw_test_row (self, FRAMES, HwFrame, frame)->location);
}

static const HwLocation *
locate_offset (HwTestNames *self, guint64 offset)
{
  return hw_test_names_get_location (
      self, hw_symbolizer_get_frame (self->symbolizer, self->module, offset));
}

const HwLocation *
hw_test_names_locate (HwTestNames *self, const char *label)
{
  return locate_offset (self, hw_test_names_find_mark (self, label, NULL));
}

const char *
hw_test_names_describe_offset (HwTestNames *self, guint64 offset)
{
  const HwLocation *location = locate_offset (self, offset);
  g_autoptr (GString) text = g_string_new (NULL);

  for (;;) {
    const HwFunction *function = hw_test_row (self, FUNCTIONS, HwFunction, location->function);

    g_string_prepend (text, hw_test_text (self, function->name));
    if (location->caller == HW_NONE)
      return g_intern_string (text->str);
    g_string_prepend (text, " > ");
    location = hw_test_row (self, LOCATIONS, HwLocation, location->caller);
  }
}

const char *
hw_test_names_describe (HwTestNames *self, const char *label)
{
  return hw_test_names_describe_offset (self, hw_test_names_find_mark (self, label, NULL));
}

const HwModule *
hw_test_names_get_module (HwTestNames *self)
{
  return hw_test_row (self, MODULES, HwModule, self->module);
}

const char *
hw_test_names_get_warning (HwTestNames *self)
{
  g_assert_cmpuint (hw_builder_count (self->builder, HW_TABLE_MESSAGES), ==, 1);
  return hw_test_text (self, hw_test_row (self, MESSAGES, HwMessage, 0)->text);
}

void
hw_test_names_check_file (HwTestNames *self, guint32 file, const char *source)
{
  g_autoptr (GBytes) text = hw_test_read (hw_test_get_source (source));
  g_autofree char *digest = g_compute_checksum_for_bytes (G_CHECKSUM_SHA256, text);
  const HwSourceFile *row;

  g_assert_cmpuint (file, !=, HW_NONE);
  row = hw_test_row (self, FILES, HwSourceFile, file);
  g_assert_cmpstr (hw_test_text (self, row->path), ==, hw_test_get_source (source));
  g_assert_cmpstr (hw_test_text (self, row->digest), ==, digest);
}

GBytes *
hw_test_damage (GRand *random, GBytes *bytes)
{
  static const guint8 extremes[] = { 0x00, 0x01, 0x7f, 0x80, 0xff };
  gsize size = g_bytes_get_size (bytes);
  guint8 *copy = g_memdup2 (g_bytes_get_data (bytes, NULL), size);

  for (int left = g_rand_int_range (random, 1, 12); left > 0; left--)
    copy[g_rand_int_range (random, 0, (int) size)] =
        g_rand_boolean (random) ? g_rand_int (random)
                                : extremes[g_rand_int (random) % sizeof extremes];
  if (g_rand_int_range (random, 0, 16) == 0)
    size = g_rand_int_range (random, 1, (int) size);
  return g_bytes_new_take (copy, size);
}

GBytes *
hw_test_read (const char *path)
{
  char *bytes;
  gsize size;

  g_assert_true (g_file_get_contents (path, &bytes, &size, NULL));
  return g_bytes_new_take (bytes, size);
}

void
hw_test_write (const char *path, GBytes *bytes)
{
  g_unlink (path);
  g_assert_true (g_file_set_contents_full (path, g_bytes_get_data (bytes, NULL),
                                           (gssize) g_bytes_get_size (bytes),
                                           G_FILE_SET_CONTENTS_NONE, 0644, NULL));
}
