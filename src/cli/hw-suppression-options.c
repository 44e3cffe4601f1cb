#include "config.h"

#include "cli/hw-suppression-options.h"

#include "engine/formats/hw-suppression-file.h"
#include "engine/query/hw-suppressions.h"

#include <glib/gi18n.h>

struct _HwSuppressionOptions {
  GStrv paths;
  GPtrArray *patterns; /* read once, since a pipe cannot be read for each of two profiles */
  GError *error;
  gboolean use_built_in;
};

/* A file that cannot be read is bad input rather than bad usage, so its error waits. */
static gboolean
on_parsed (GOptionContext *context, GOptionGroup *group, gpointer data, GError **error)
{
  HwSuppressionOptions *self = data;

  for (gsize i = 0; self->paths != NULL && self->paths[i] != NULL && self->error == NULL; i++)
    hw_suppression_file_load (self->paths[i], self->patterns, &self->error);
  return TRUE;
}

static void
free_options (gpointer data)
{
  HwSuppressionOptions *self = data;

  g_strfreev (self->paths);
  g_ptr_array_unref (self->patterns);
  g_clear_error (&self->error);
  g_free (self);
}

HwSuppressionOptions *
hw_suppression_options_add (GOptionContext *context)
{
  HwSuppressionOptions *self = g_new0 (HwSuppressionOptions, 1);
  GOptionGroup *group = g_option_group_new ("suppressions", "", "", self, free_options);
  /* clang-format off */
  const GOptionEntry entries[] = {
    { "suppressions", 0, G_OPTION_FLAG_IN_MAIN, G_OPTION_ARG_FILENAME_ARRAY, &self->paths,
      N_("Set aside the leaks that this LeakSanitizer file names; may be repeated"), N_("FILE") },
    { "no-builtin-suppressions", 0, G_OPTION_FLAG_IN_MAIN | G_OPTION_FLAG_REVERSE, G_OPTION_ARG_NONE,
      &self->use_built_in, N_("Count what libc, libstdc++ and GLib keep on purpose as leaked") },
    G_OPTION_ENTRY_NULL,
  };
  /* clang-format on */

  self->patterns = g_ptr_array_new_null_terminated (0, g_free, TRUE);
  self->use_built_in = TRUE;
  g_option_group_add_entries (group, entries);
  g_option_group_set_translation_domain (group, GETTEXT_PACKAGE);
  g_option_group_set_parse_hooks (group, NULL, on_parsed);
  g_option_context_add_group (context, group);
  return self;
}

HwProfile *
hw_suppression_options_apply (const HwSuppressionOptions *self, HwProfile *profile, GError **error)
{
  if (self->error == NULL)
    return hw_suppressions_apply (profile, (const char *const *) self->patterns->pdata,
                                  self->use_built_in);
  g_propagate_error (error, g_error_copy (self->error));
  return NULL;
}
