#include "support/hw-test-profile.h"

#include <string.h>

#define MILLISECOND G_GINT64_CONSTANT (1000000)

guint32
hw_test_intern_path (HwBuilder *builder, const char *path)
{
  g_auto (GStrv) names = g_strsplit (path, ";", -1);
  guint32 stack = HW_NONE;

  for (gsize i = 0; names[i] != NULL; i++) {
    guint32 frame = hw_builder_intern_named_frame (builder, names[i], -1, HW_NONE, HW_CODE_OWN);

    stack = hw_builder_intern_stack (builder, stack, frame);
  }
  return stack;
}

HwProfile *
hw_test_profile_new (const char *lines)
{
  g_autoptr (HwBuilder) builder = hw_builder_new ();
  g_auto (GStrv) rows = g_strsplit (lines, "\n", -1);
  HwInfo *info = hw_builder_get_info (builder);
  HwString name = hw_builder_intern_string (builder, "test", -1);

  hw_builder_add (builder, HW_TABLE_PROCESSES, &(HwProcessInfo){ .pid = 1, .name = name });
  hw_builder_add (builder, HW_TABLE_THREADS, &(HwThread){ .end = -1, .tid = 1, .name = name });
  hw_builder_intern_metric (builder, "cpu", HW_UNIT_NANOSECONDS);

  for (gsize i = 0; rows[i] != NULL && rows[i][0] != '\0'; i++) {
    char *space = strrchr (rows[i], ' ');
    gint64 weight;

    g_assert_nonnull (space);
    *space = '\0';
    weight = g_ascii_strtoll (space + 1, NULL, 10);
    hw_builder_add_sample (builder, info->duration, 0, hw_test_intern_path (builder, rows[i]), 0,
                           &weight);
    info->duration += MILLISECOND;
  }
  info->complete = TRUE;

  return hw_builder_snapshot (builder);
}

char *
hw_test_stack_to_path (const HwProfile *profile, guint32 stack)
{
  g_autoptr (GPtrArray) names = g_ptr_array_new ();
  GString *path = g_string_new (NULL);

  for (; stack != HW_NONE; stack = profile->stacks[stack].parent) {
    guint32 location = profile->frames[profile->stacks[stack].frame].location;

    for (; location != HW_NONE; location = profile->locations[location].caller) {
      const HwFunction *function = &profile->functions[profile->locations[location].function];
      HwString name = function->plain_name != 0 ? function->plain_name : function->name;

      g_ptr_array_add (names, (gpointer) profile->strings[name]);
    }
  }
  for (guint i = names->len; i > 0; i--) {
    g_string_append (path, names->pdata[i - 1]);
    if (i > 1)
      g_string_append_c (path, ';');
  }
  return g_string_free (path, FALSE);
}

gint64
hw_test_sum (const HwProfile *profile, const char *metric, const char *pattern)
{
  g_autoptr (GRegex) regex = g_regex_new (pattern, 0, 0, NULL);
  g_autofree gint64 *by_stack = g_new0 (gint64, profile->n_stacks + 1);
  guint32 column = hw_profile_find_metric (profile, metric);
  gint64 sum = 0;

  g_assert_nonnull (regex);
  g_assert_cmpuint (column, !=, HW_NONE);

  for (guint32 i = 0; i < profile->n_samples; i++)
    by_stack[profile->samples.stack[i]] += profile->samples.weights[column][i];

  for (guint32 stack = 0; stack < profile->n_stacks; stack++) {
    g_autofree char *path = by_stack[stack] != 0 ? hw_test_stack_to_path (profile, stack) : NULL;

    if (path != NULL && g_regex_match (regex, path, 0, NULL))
      sum += by_stack[stack];
  }
  return sum;
}

guint
hw_test_count_spans (const HwProfile *profile, const char *category, const char *name,
                     const char *pattern)
{
  guint n_found = 0;

  for (guint32 i = 0; i < profile->n_spans; i++) {
    const HwSpan *span = &profile->spans[i];
    g_autofree char *path = NULL;

    if (!g_str_equal (profile->strings[span->category], category) ||
        !g_pattern_match_simple (name, profile->strings[span->name]))
      continue;
    path = span->stack != HW_NONE ? hw_test_stack_to_path (profile, span->stack) : g_strdup ("");
    n_found += pattern == NULL || g_regex_match_simple (pattern, path, 0, 0);
  }
  return n_found;
}

gboolean
hw_test_has_thread (const HwProfile *profile, const char *name)
{
  for (guint32 i = 0; i < profile->n_threads; i++) {
    if (g_str_equal (profile->strings[profile->threads[i].name], name))
      return TRUE;
  }
  return FALSE;
}

guint32
hw_test_find_hot_line (const HwProfile *profile, const char *name)
{
  g_autoptr (GHashTable) counts = g_hash_table_new (NULL, NULL);
  guint32 hottest = 0, most = 0;

  for (guint32 i = 0; i < profile->n_samples; i++) {
    const HwFrame *frame = &profile->frames[profile->stacks[profile->samples.stack[i]].frame];
    const HwLocation *location = &profile->locations[frame->location];
    gpointer line = GUINT_TO_POINTER (location->line);
    guint32 count = GPOINTER_TO_UINT (g_hash_table_lookup (counts, line)) + 1;

    if (line == NULL ||
        !g_str_equal (hw_profile_get_function_name (profile, location->function), name))
      continue;
    g_hash_table_insert (counts, line, GUINT_TO_POINTER (count));
    hottest = count > most ? location->line : hottest;
    most = MAX (most, count);
  }
  return hottest;
}
