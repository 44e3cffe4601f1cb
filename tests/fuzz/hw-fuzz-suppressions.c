/* The target for files of leak suppressions, whose patterns are then put to use. */

#include "engine/formats/hw-suppression-file.h"
#include "engine/query/hw-suppressions.h"
#include "fuzz/hw-fuzz.h"

/* GLib's own globs are the reference, where they read the pattern in the same way. */
static void
check_pattern (const char *pattern, const char *text)
{
  gboolean is_anchored = *pattern == '^';
  gsize length = strcspn (pattern + is_anchored, "$");
  g_autofree char *glob =
      g_strdup_printf ("%s%.*s%s", is_anchored ? "" : "*", (int) length, pattern + is_anchored,
                       pattern[is_anchored + length] == '$' ? "" : "*");
  gboolean matches = hw_suppression_matches (pattern, text);

  if (strchr (pattern, '?') == NULL && strlen (pattern) < 32 && strlen (text) < 32)
    g_assert_cmpint (matches, ==, g_pattern_match_simple (glob, text));
}

gboolean
hw_fuzz_run_suppressions (const char *name, const guint8 *data, gsize size)
{
  g_autoptr (GInputStream) stream = g_memory_input_stream_new_from_data (data, (gssize) size, NULL);
  g_autoptr (HwInput) input = hw_input_new (stream, NULL, 0, NULL, NULL, NULL);
  g_autoptr (GPtrArray) patterns = g_ptr_array_new_with_free_func (g_free);
  g_autoptr (GError) error = NULL;
  gboolean is_read = hw_suppression_file_read (input, patterns, &error);

  g_assert_true (is_read == (error == NULL));
  g_assert_cmpuint (patterns->len, <=, HW_MAX_SUPPRESSIONS);
  for (guint i = 0; i < patterns->len; i++) {
    g_assert_true (g_utf8_validate (patterns->pdata[i], -1, NULL));
    g_assert_cmpuint (strlen (patterns->pdata[i]) - 1, <, HW_MAX_SUPPRESSION_LENGTH);
    check_pattern (patterns->pdata[i], patterns->pdata[0]);
    check_pattern (patterns->pdata[i], "std::vector<int>::resize");
  }
  return is_read;
}

void
hw_fuzz_seed_suppressions (const char *name, GPtrArray *seeds)
{
  static const char text[] =
      "# ours\nleak:abab\r\nleak:ab$\n leak: ^std::*::re*e$ # why\nleak:^a*a*a";

  g_ptr_array_add (seeds, g_bytes_new_static (text, strlen (text)));
}
