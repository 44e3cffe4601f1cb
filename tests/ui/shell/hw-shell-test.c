#include "ui/shell/hw-shell-test.h"

#include "support/hw-test-profile.h"
#include "ui/shell/hw-application.h"
#include "ui/shell/ticker.h"
#include "ui/state/hw-settings.h"

#include <sys/prctl.h>

static GtkApplication *application;

HwWindow *
hw_shell_launch (void)
{
  g_autoptr (GError) error = NULL;
  GtkWindow *window;

  application = GTK_APPLICATION (hw_application_new ());
  g_application_register (G_APPLICATION (application), NULL, &error);
  g_assert_no_error (error);
  g_application_activate (G_APPLICATION (application));
  window = gtk_application_get_active_window (application);
  hw_ui_present (window);
  return HW_WINDOW (window);
}

HwWindow *
hw_shell_launch_small (void)
{
  g_settings_set_int (hw_settings_get (), "window-width", 800);
  g_settings_set_int (hw_settings_get (), "window-height", 600);
  return hw_shell_launch ();
}

void
hw_shell_assert_small (HwWindow *window)
{
  GdkSurface *surface = gtk_native_get_surface (GTK_NATIVE (window));

  hw_ui_settle (window);
  g_assert_cmpint (gdk_surface_get_width (surface), <=, 800);
  g_assert_cmpint (gdk_surface_get_height (surface), <=, 600);
}

guint
hw_shell_count_windows (void)
{
  return g_list_length (gtk_application_get_windows (application));
}

static char *
dup_draft_root (void)
{
  return g_build_filename (g_get_user_state_dir (), "hotwick", "unsaved", NULL);
}

guint
hw_shell_count_drafts (void)
{
  g_autofree char *root = dup_draft_root ();
  g_autoptr (GDir) folder = g_dir_open (root, 0, NULL);
  guint count = 0;

  while (folder != NULL && g_dir_read_name (folder) != NULL)
    count++;
  return count;
}

/* A recording holds its draft until it has ended. */
static gboolean
no_draft_is_held (void)
{
  g_auto (GStrv) free_drafts = hw_draft_list ();

  return g_strv_length (free_drafts) == hw_shell_count_drafts ();
}

void
hw_shell_wait_for_exit (void)
{
  hw_ui_wait_until (hw_shell_count_windows () == 0);
  hw_ui_wait_until (no_draft_is_held ());
  g_clear_object (&application);
}

void
hw_shell_reset (void)
{
  g_auto (GStrv) drafts = NULL;

  while (hw_shell_count_windows () > 0)
    gtk_window_destroy (gtk_application_get_windows (application)->data);
  hw_shell_wait_for_exit ();

  hw_settings_clear_history ();
  g_settings_reset (hw_settings_get (), "window-width");
  g_settings_reset (hw_settings_get (), "window-height");
  drafts = hw_draft_list ();
  for (gsize i = 0; drafts[i] != NULL; i++)
    hw_draft_discard (hw_draft_claim (drafts[i], NULL));
}

void
hw_shell_fill (HwWindow *window, const char *id, const char *text)
{
  GtkWidget *field = hw_ui_find_id (window, id);

  gtk_widget_grab_focus (field);
  hw_ui_key (field, "ctrl+a");
  if (*text != '\0')
    hw_ui_type (field, text);
  else
    hw_ui_key (field, "BackSpace");
  hw_ui_wait_until (g_str_equal (gtk_editable_get_text (GTK_EDITABLE (field)), text));
}

void
hw_shell_choose_file (const char *path)
{
  g_autoptr (GtkWindow) dialog = NULL;

  hw_ui_wait_until (hw_ui_find_type (NULL, GTK_TYPE_FILE_CHOOSER_DIALOG) != NULL);
  dialog = g_object_ref (hw_ui_find_type (NULL, GTK_TYPE_FILE_CHOOSER_DIALOG));
  hw_ui_settle (dialog);
  if (!GTK_IS_EDITABLE (gtk_window_get_focus (dialog)))
    hw_ui_key (dialog, "ctrl+l");
  hw_ui_wait_until (GTK_IS_EDITABLE (gtk_window_get_focus (dialog)));

  /* Not typed: the dialog completes names as their folders load, in the midst of the keys. */
  gtk_editable_set_text (GTK_EDITABLE (gtk_window_get_focus (dialog)), path);
  hw_ui_wait_until (gtk_widget_get_sensitive (gtk_window_get_default_widget (dialog)));
  hw_ui_key (dialog, "Return");
  hw_ui_wait_until (!gtk_widget_get_mapped (GTK_WIDGET (dialog)) ||
                    hw_ui_find_label (NULL, "Replace") != NULL);
  if (gtk_widget_get_mapped (GTK_WIDGET (dialog)))
    hw_ui_click_label (NULL, "Replace");
  hw_ui_wait_until (!gtk_widget_get_mapped (GTK_WIDGET (dialog)));
}

void
hw_shell_answer (const char *text, const char *button)
{
  g_autoptr (GtkWidget) label = NULL;

  hw_ui_wait_until (hw_ui_shows (NULL, text) && hw_ui_find_label (NULL, button) != NULL);
  label = g_object_ref (hw_ui_find_label (NULL, button));
  hw_ui_click (label);
  hw_ui_wait_until (!gtk_widget_get_mapped (label));
}

void
hw_shell_use_menu (HwWindow *window, const char *first, const char *second)
{
  GtkWidget *button = hw_ui_find_id (window, "menu_button");

  hw_ui_click (button);
  hw_ui_click_label (button, first);
  if (second != NULL)
    hw_ui_click_label (button, second);
}

HwDocument *
hw_shell_wait_for_document (HwWindow *window)
{
  hw_ui_wait_until (hw_window_get_document (window) != NULL);
  hw_ui_settle (window);
  hw_ui_wait_until (!hw_analysis_get_busy (hw_window_get_document (window)->analysis));
  return hw_window_get_document (window);
}

HwDocument *
hw_shell_wait_for_end (HwWindow *window)
{
  hw_ui_wait_until (hw_window_get_document (window) != NULL &&
                    !hw_window_get_document (window)->live);
  return hw_shell_wait_for_document (window);
}

gint64
hw_shell_sum (HwWindow *window, const char *pattern)
{
  HwDocument *document = hw_window_get_document (window);
  HwProfile *profile = document != NULL ? hw_document_get_profile (document) : NULL;

  if (profile == NULL || profile->n_metrics == 0)
    return 0;
  return hw_test_sum (profile, profile->strings[profile->metrics[0].name], pattern);
}

const char *
hw_ticker_prepare (const char *name)
{
  g_autofree char *line = g_strdup_printf (TICKER_LINE, 0, 0);

  return hw_test_scratch_write (name, line);
}

static int
read_number (const char *file, gboolean second)
{
  g_autofree char *text = NULL;

  g_assert_true (g_file_get_contents (file, &text, NULL, NULL));
  return (int) g_ascii_strtoll (second ? strchr (text, ' ') : text, NULL, 10);
}

int
hw_ticker_get_pid (const char *file)
{
  return read_number (file, FALSE);
}

static int
get_ticks (const char *file)
{
  return read_number (file, TRUE);
}

void
hw_ticker_assert_running (const char *file)
{
  int count = get_ticks (file);

  hw_ui_wait_until (get_ticks (file) > count + 20);
}

gboolean
hw_ticker_has_ended (int pid)
{
  g_autofree char *path = g_strdup_printf ("/proc/%d/stat", pid);
  g_autofree char *status = NULL;

  return !g_file_get_contents (path, &status, NULL, NULL) || strstr (status, ") Z ") != NULL;
}

static void
gain_no_rights (gpointer unused)
{
  prctl (PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  prctl (PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
}

GSubprocess *
hw_ticker_start (const char *file)
{
  g_autoptr (GSubprocessLauncher) launcher =
      g_subprocess_launcher_new (G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  GSubprocess *ticker;

  g_subprocess_launcher_set_child_setup (launcher, gain_no_rights, NULL, NULL);
  ticker = g_subprocess_launcher_spawn (launcher, NULL, hw_test_built ("tests/ui/shell/ticker"),
                                        file, NULL);
  g_assert_nonnull (ticker);
  hw_ui_wait_until (get_ticks (file) > 0);
  return ticker;
}

const char *
hw_ticker_record (HwWindow *window, const char *name)
{
  const char *file = hw_ticker_prepare (name);
  g_autofree char *quoted = g_shell_quote (file);

  gtk_editable_set_text (hw_ui_find_id (window, "program"),
                         hw_test_built ("tests/ui/shell/ticker"));
  gtk_editable_set_text (hw_ui_find_id (window, "arguments"), quoted);
  hw_ui_key (window, "F5");
  hw_ui_wait_until (hw_shell_sum (window, "main;tick;grind$") > 0);
  return file;
}
