#include "formats/hw-test-formats.h"

#include <stdio.h>

const char *
hw_test_save (const char *data, gssize length)
{
  const char *path = hw_test_scratch ("Profile.TXT");

  remove (path);
  g_assert_true (
      g_file_set_contents_full (path, data, length, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  return path;
}

HwProfile *
hw_test_open (const char *path)
{
  g_autoptr (GError) error = NULL;
  HwProfile *profile = hw_formats_load (path, NULL, NULL, NULL, &error);

  g_assert_no_error (error);
  hw_test_assert_sound (profile);
  return profile;
}

HwProfile *
hw_test_import (const char *text)
{
  return hw_test_open (hw_test_save (text, -1));
}

void
hw_test_assert_refused (const char *text, gssize length, const char *part)
{
  g_autoptr (GError) error = NULL;

  g_assert_null (hw_formats_load (hw_test_save (text, length), NULL, NULL, NULL, &error));
  hw_assert_contains (error->message, "Profile.TXT");
  hw_assert_contains (error->message, part);
}

const char *
hw_test_export (HwProfile *profile, const HwQuery *query, const char *format)
{
  g_autoptr (HwQuery) everything = hw_query_new ();
  g_autoptr (GError) error = NULL;
  HwExport job = { .profile = profile, .query = query != NULL ? query : everything };

  hw_formats_export (&job, format, hw_test_scratch (format), &error);
  g_assert_no_error (error);
  return hw_test_scratch (format);
}

static gboolean
append_line (gpointer path, gpointer weight, gpointer text)
{
  if (*(gint64 *) weight != 0)
    g_string_append_printf (text, "%s %" G_GINT64_FORMAT "\n", (char *) path, *(gint64 *) weight);
  return FALSE;
}

static int
compare_paths (gconstpointer a, gconstpointer b, gpointer data)
{
  return strcmp (a, b);
}

char *
hw_test_list_stacks (const HwProfile *profile, const char *metric, gboolean leaves)
{
  g_autoptr (GTree) sums = g_tree_new_full (compare_paths, NULL, g_free, g_free);
  guint32 column = metric != NULL ? hw_profile_find_metric (profile, metric) : 0;
  GString *text = g_string_new (NULL);

  g_assert_cmpuint (column, <, profile->n_metrics);
  for (guint32 i = 0; i < profile->n_samples; i++) {
    g_autofree char *path = hw_test_stack_to_path (profile, profile->samples.stack[i]);
    const char *key = leaves && strchr (path, ';') != NULL ? strrchr (path, ';') + 1 : path;
    gint64 *sum = g_tree_lookup (sums, key);

    if (sum == NULL)
      g_tree_insert (sums, g_strdup (key), sum = g_new0 (gint64, 1));
    *sum += profile->samples.weights[column][i];
  }
  g_tree_foreach (sums, append_line, text);
  return g_string_free (text, FALSE);
}

void
hw_test_assert_stacks (const HwProfile *profile, const char *metric, const char *expected)
{
  g_autofree char *stacks = hw_test_list_stacks (profile, metric, FALSE);

  g_assert_cmpstr (stacks, ==, expected);
}

void
hw_test_assert_warning (const HwProfile *profile, const char *part)
{
  g_autofree char *warnings = hw_test_dup_warnings (profile);

  if (part == NULL)
    g_assert_cmpstr (warnings, ==, "");
  else
    hw_assert_contains (warnings, part);
}

char *
hw_test_list_threads (const HwProfile *profile)
{
  GString *text = g_string_new (NULL);

  for (guint32 i = 0; i < profile->n_threads; i++) {
    const HwThread *thread = &profile->threads[i];
    const HwProcessInfo *process = &profile->processes[thread->process];

    g_string_append_printf (text, "%u/%u %s/%s\n", process->pid, thread->tid,
                            profile->strings[process->name], profile->strings[thread->name]);
  }
  return g_string_free (text, FALSE);
}

void
hw_test_assert_threads (const HwProfile *profile, const char *expected)
{
  g_autofree char *threads = hw_test_list_threads (profile);

  g_assert_cmpstr (threads, ==, expected);
}
