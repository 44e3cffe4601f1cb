#include "config.h"

#include "ui/state/hw-document.h"

#include "engine/linux/hw-process-list.h"
#include "engine/query/hw-exact.h"
#include "engine/query/hw-text.h"
#include "engine/recording/hw-modes.h"
#include "ui/hw-features.h"
#include "ui/state/hw-settings.h"

#include <glib/gi18n.h>
#include <glib/gstdio.h>

#define EXTENSION ".hotwick"

static gboolean
has_extension (const char *path)
{
  const char *dot = strrchr (path, '.');

  return dot != NULL && g_ascii_strcasecmp (dot, EXTENSION) == 0;
}

static void
take_name (HwDocument *self, const char *path, gboolean bare)
{
  g_autofree char *name = g_filename_display_basename (path);

  if (bare && has_extension (name))
    *strrchr (name, '.') = '\0';
  g_free (self->name);
  self->name = hw_text_printable (name);
}

static void
take_snapshot (HwDocument *self)
{
  hw_analysis_set_profile (self->analysis, hw_session_get_profile (self->session));
}

static void
on_ended (HwDocument *self)
{
  self->live = FALSE;
  take_snapshot (self);
  hw_analysis_set_live (self->analysis, FALSE);
}

/* Returns a new path or name. A process's own may have a slash in it. */
static char *
dup_target_name (const HwOptions *options)
{
  g_autofree char *name = NULL;

  if (hw_target_has_program (&options->target))
    return g_strdup (options->target.command[0]);
  if (options->target.kind == HW_TARGET_SYSTEM)
    return g_strdup (_ ("Whole System"));
  name = hw_process_list_dup_name (options->target.pid);
  if (name == NULL || *name == '\0')
    return g_strdup_printf ("%u", options->target.pid);
  return g_strdelimit (g_steal_pointer (&name), "/", '_');
}

static HwAnalysis *
analysis_new (void)
{
  HwAnalysis *analysis = hw_analysis_new ();
  HwQuery *query = hw_query_copy (hw_analysis_get_query (analysis));

  hw_query_add_transform (query, hw_transform_new (HW_TRANSFORM_SIMPLIFY, NULL));
  hw_analysis_amend_query (analysis, query);
  hw_settings_bind_corrections (analysis);
  return analysis;
}

HwDocument *
hw_document_new_recording (const HwOptions *options, GError **error)
{
  g_autofree char *name = dup_target_name (options);
  HwDraft *draft = hw_draft_new (name, error);
  g_autoptr (HwOptions) own = NULL;
  HwDocument *self;

  if (draft == NULL)
    return NULL;

  own = hw_options_copy (options);
  g_free (own->output);
  own->output = g_strdup (hw_draft_get_path (draft));
  own->wait_children = TRUE;
  own->capture_output = TRUE;
  own->terminal = HW_HAVE_VTE && g_settings_get_boolean (hw_settings_get (), "terminal");
  /* Preferences says why a download is not possible, which must not stop a recording. */
  own->debuginfod =
      g_settings_get_boolean (hw_settings_get (), "debuginfod") && hw_downloads_check (NULL);

  self = g_new (HwDocument, 1);
  *self = (HwDocument){ analysis_new (), .session = hw_session_new (own), .draft = draft };
  if (hw_document_has_program (self))
    self->program = g_object_ref (hw_session_get_program (self->session));
  take_name (self, name, FALSE);
  if (options->target.kind == HW_TARGET_SYSTEM)
    hw_analysis_set_option (self->analysis, "group", g_variant_new_string ("process"));
  g_signal_connect_swapped (self->session, "profile-updated", G_CALLBACK (take_snapshot), self);
  g_signal_connect_swapped (self->session, "session-ended", G_CALLBACK (on_ended), self);
  return self;
}

static gboolean
note_start (HwDocument *self, gboolean started)
{
  self->live = started;
  hw_analysis_set_live (self->analysis, started);
  if (started)
    take_snapshot (self);
  return started;
}

gboolean
hw_document_start (HwDocument *self, GError **error)
{
  return note_start (self, hw_session_start (self->session, error));
}

gboolean
hw_document_start_finish (HwDocument *self, GAsyncResult *result, GError **error)
{
  return note_start (self, hw_session_start_finish (self->session, result, error));
}

HwDocument *
hw_document_new_opened (HwProfile *profile, const char *path, HwDraft *draft)
{
  const HwInfo *info = &profile->info;
  HwDocument *self = g_new (HwDocument, 1);

  *self = (HwDocument){ analysis_new (), .draft = draft };
  take_name (self, path, draft != NULL);
  hw_analysis_set_profile (self->analysis, profile);
  if (draft != NULL)
    return self;

  /* Saving over a damaged session would drop what lies past the damage. */
  self->source = g_strdup (path);
  if (info->format_version != 0 && info->complete && has_extension (path))
    self->path = g_strdup (path);
  return self;
}

static void
release_application (void)
{
  g_application_release (g_application_get_default ());
}

void
hw_document_close (HwDocument *self)
{
  void (*let_go) (HwDraft * draft) =
      hw_document_needs_saving (self) && !self->unwanted ? hw_draft_release : hw_draft_discard;

  if (self->session != NULL)
    g_signal_handlers_disconnect_by_data (self->session, self);

  /* The session writes to the draft until it has ended, and the process must last until then. */
  if (self->live) {
    g_application_hold (g_application_get_default ());
    g_signal_connect_swapped (self->session, "session-ended", G_CALLBACK (let_go), self->draft);
    g_signal_connect (self->session, "session-ended", release_application, NULL);
    g_signal_connect (self->session, "profile-updated", G_CALLBACK (hw_session_skip_symbols), NULL);
    if (hw_document_is_recording (self))
      hw_session_stop (self->session);
    hw_session_skip_symbols (self->session);
  } else if (self->draft != NULL) {
    let_go (self->draft);
  }

  g_clear_object (&self->program);
  g_clear_object (&self->session);
  g_object_unref (self->analysis);
  g_free (self->name);
  g_free (self->path);
  g_free (self->source);
  g_free (self);
}

HwProfile *
hw_document_get_profile (HwDocument *self)
{
  return hw_analysis_get_profile (self->analysis);
}

void
hw_document_take_names (HwDocument *self, HwProfile *profile)
{
  self->has_new_names = TRUE;
  hw_analysis_set_profile (self->analysis, profile);
}

void
hw_document_stop (HwDocument *self, gboolean end_program)
{
  if (end_program && self->program != NULL)
    hw_started_program_end (self->program);
  if (!hw_document_is_recording (self))
    return;
  self->stopping = TRUE;
  if (end_program)
    hw_session_end_program (self->session);
  else
    hw_session_stop (self->session);
}

gboolean
hw_document_has_program (HwDocument *self)
{
  return self->session != NULL &&
         hw_target_has_program (&hw_session_get_options (self->session)->target);
}

gboolean
hw_document_can_end_program (HwDocument *self)
{
  return (hw_document_has_program (self) && hw_document_is_recording (self)) ||
         (self->program != NULL && hw_started_program_runs_on (self->program));
}

gboolean
hw_document_is_recording (HwDocument *self)
{
  return self->live && !self->stopping && !hw_session_is_naming (self->session);
}

/* Rows for time that no sample saw do not count. */
static gint64
count_samples (const HwProfile *profile)
{
  guint32 metric = hw_profile_find_role (profile, HW_ROLE_SAMPLES);
  guint64 count = 0;

  if (metric == HW_NONE)
    return profile->n_samples;
  for (guint32 i = 0; i < profile->n_samples; i++)
    count += profile->samples.weights[metric][i];
  return (gint64) count;
}

gboolean
hw_document_needs_saving (HwDocument *self)
{
  HwProfile *profile = hw_document_get_profile (self);

  if (self->draft == NULL)
    return self->has_new_names;
  return self->live || (profile != NULL && (profile->n_spans > 0 || profile->n_heap_snapshots > 0 ||
                                            count_samples (profile) > 0));
}

gboolean
hw_document_is_imported_from (HwDocument *self, const char *path)
{
  GStatBuf source, other;

  return self->source != NULL && hw_document_get_profile (self)->info.format_version == 0 &&
         g_stat (self->source, &source) == 0 && g_stat (path, &other) == 0 &&
         source.st_dev == other.st_dev && source.st_ino == other.st_ino;
}

void
hw_document_mark_saved (HwDocument *self, const char *path)
{
  GStatBuf draft, saved;

  /* A file saved into the draft's own folder must not be deleted with it. */
  if (self->draft != NULL) {
    g_autofree char *draft_folder = g_path_get_dirname (hw_draft_get_path (self->draft));
    g_autofree char *folder = g_path_get_dirname (path);

    if (g_stat (draft_folder, &draft) == 0 && g_stat (folder, &saved) == 0 &&
        draft.st_dev == saved.st_dev && draft.st_ino == saved.st_ino)
      g_clear_pointer (&self->draft, hw_draft_release);
  }
  g_clear_pointer (&self->draft, hw_draft_discard);
  self->has_new_names = FALSE;
  g_free (self->path);
  self->path = g_strdup (path);
  take_name (self, path, FALSE);
}

static const char *
describe_state (HwDocument *self)
{
  if (hw_document_is_recording (self))
    return hw_session_get_paused (self->session) ? _ ("Paused") : _ ("Recording");
  if (self->live)
    return _ ("Finishing");
  if (hw_document_needs_saving (self))
    return _ ("Unsaved");
  return self->path == NULL && hw_document_get_profile (self)->info.origin != NULL ? _ ("Imported")
                                                                                   : NULL;
}

/* The rows of an exact mode are not samples, so its title stands in for their number. */
static const char *
describe_mode (const char *name)
{
  for (const HwChoice *mode = hw_modes_list (); mode->name != NULL; mode++) {
    if (g_str_equal (mode->name, name))
      return _ (mode->title);
  }
  return _ ("Counts");
}

char *
hw_document_dup_status (HwDocument *self)
{
  const HwProfile *profile = hw_document_get_profile (self);
  const char *state = describe_state (self);
  gint64 n_samples = count_samples (profile);
  g_autofree char *count = hw_text_count (n_samples, HW_TEXT_LOCAL);
  GString *line = g_string_new (NULL);

  if (state != NULL)
    g_string_append_printf (line, "%s · ", state);
  if (!profile->info.untimed) {
    g_autofree char *duration = hw_text_duration (profile->info.duration, HW_TEXT_LOCAL);

    g_string_append_printf (line, "%s · ", duration);
  }
  if (hw_profile_is_exact (profile))
    g_string_append (line, describe_mode (profile->info.mode));
  else
    g_string_append_printf (line, ngettext ("%s sample", "%s samples", n_samples), count);
  return g_string_free (line, FALSE);
}

char *
hw_document_suggest_name (HwDocument *self, const char *extension)
{
  const char *dot = self->source != NULL || self->path != NULL ? strrchr (self->name, '.') : NULL;
  g_autofree char *stem = dot != NULL && dot > self->name ? g_strndup (self->name, dot - self->name)
                                                          : g_strdup (self->name);

  return g_strconcat (stem, extension, NULL);
}
