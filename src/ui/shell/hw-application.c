#include "config.h"

#include "ui/shell/hw-application.h"

#include "engine/base/hw-paths.h"
#include "ui/compat/hw-button-names.h"
#include "ui/compat/hw-dialogs.h"
#include "ui/compat/hw-menu-tooltips.h"
#include "ui/shell/hw-preferences.h"
#include "ui/shell/hw-window.h"
#include "ui/state/hw-settings.h"

#include <glib/gi18n.h>

#define EXIT_USAGE 2

/* Every invocation is a process of its own. So a program inherits the folder and environment that
 * Hotwick was started with, and a crash takes no other invocation's windows with it. */
struct _HwApplication {
  AdwApplication parent_instance;
  GStrv files;   /* from the command line, until they are opened */
  GStrv command; /* the same, until it is recorded */
};

G_DEFINE_FINAL_TYPE (HwApplication, hw_application, ADW_TYPE_APPLICATION)

static void
new_window (GSimpleAction *action, GVariant *unused, gpointer self)
{
  gtk_window_present (GTK_WINDOW (hw_window_new (self)));
}

static void
show_preferences (GSimpleAction *action, GVariant *unused, gpointer self)
{
  hw_preferences_present (gtk_application_get_active_window (self));
}

static void
on_help_opened (GObject *unused, GAsyncResult *result, gpointer data)
{
  g_autofree char *path = data;
  g_autofree char *shown = g_filename_display_name (path);
  g_autofree char *body = NULL;
  g_autoptr (GError) error = NULL;
  GApplication *self = g_application_get_default ();
  GtkWindow *window =
      self != NULL ? gtk_application_get_active_window (GTK_APPLICATION (self)) : NULL;

  if (g_app_info_launch_default_for_uri_finish (result, &error) || window == NULL)
    return;
  /* Translators: the cause, and the path of a file. */
  body = g_strdup_printf (_ ("%s. The manual begins at “%s”, which any text editor can show."),
                          error->message, shown);
  hw_alert_present_error (GTK_WIDGET (window), _ ("Could Not Open the Manual"), body);
}

static void
show_help (GSimpleAction *action, GVariant *unused, gpointer self)
{
  char *path =
      hw_paths_find (HW_PATH_DATA, "doc/hotwick/first-profile.md", "manual/first-profile.md");
  g_autofree char *uri = g_filename_to_uri (path, NULL, NULL);
  g_autoptr (GdkAppLaunchContext) context =
      gdk_display_get_app_launch_context (gdk_display_get_default ());

  g_app_info_launch_default_for_uri_async (uri, G_APP_LAUNCH_CONTEXT (context), NULL,
                                           on_help_opened, path);
}

static void
show_about (GSimpleAction *action, GVariant *unused, gpointer self)
{
  hw_about_present (
      gtk_application_get_active_window (self), "application-name", "Hotwick", "application-icon",
      HW_APP_ID, "version", HW_VERSION, "comments",
      _ ("See where a program’s time goes, without root, frame pointers or a rebuild."),
      "license-type", GTK_LICENSE_MIT_X11, "translator-credits", _ ("translator-credits"), NULL);
}

/* A window with an unsaved recording asks first, and may stay. */
static void
quit (GSimpleAction *action, GVariant *unused, gpointer self)
{
  g_autolist (GtkWindow) windows = g_list_copy (gtk_application_get_windows (self));

  for (GList *window = windows; window != NULL; window = window->next)
    g_object_ref (window->data);
  for (GList *window = windows; window != NULL; window = window->next)
    gtk_window_close (window->data);
}

static void
apply_style (HwApplication *self)
{
  g_autofree char *style = g_settings_get_string (hw_settings_get (), "style");
  AdwColorScheme scheme = ADW_COLOR_SCHEME_DEFAULT;

  if (g_str_equal (style, "light"))
    scheme = ADW_COLOR_SCHEME_FORCE_LIGHT;
  else if (g_str_equal (style, "dark"))
    scheme = ADW_COLOR_SCHEME_FORCE_DARK;
  adw_style_manager_set_color_scheme (adw_style_manager_get_default (), scheme);
}

static void
startup (GApplication *application)
{
  static const GActionEntry actions[] = {
    { "new-window", new_window },
    { "preferences", show_preferences },
    { "help", show_help },
    { "about", show_about },
    { "quit", quit },
  };
  /* shortcuts.ui lists these for the user. */
  static const char *const shortcuts[][4] = {
    { "app.new-window", "<Control>n" },    { "app.preferences", "<Control>comma" },
    { "app.quit", "<Control>q" },          { "win.close", "<Control>w" },
    { "win.open", "<Control>o" },          { "win.compare", "<Control>d" },
    { "win.save", "<Control>s" },          { "win.save-as", "<Control><Shift>s" },
    { "win.pause", "<Control>p" },         { "win.record", "F5", "<Control>r" },
    { "win.stop", "<Control>e" },          { "win.end-program", "<Control>k" },
    { "win.take-snapshot", "<Control>t" }, { "app.help", "F1" },
  };

  G_APPLICATION_CLASS (hw_application_parent_class)->startup (application);

  hw_settings_remove_environment ();
  hw_button_names_install ();
  hw_menu_tooltips_install ();
  gtk_window_set_default_icon_name (HW_APP_ID);
  g_action_map_add_action_entries (G_ACTION_MAP (application), actions, G_N_ELEMENTS (actions),
                                   application);
  for (gsize i = 0; i < G_N_ELEMENTS (shortcuts); i++) {
    gtk_application_set_accels_for_action (GTK_APPLICATION (application), shortcuts[i][0],
                                           shortcuts[i] + 1);
  }
  g_signal_connect_object (hw_settings_get (), "changed::style", G_CALLBACK (apply_style),
                           application, G_CONNECT_SWAPPED);
  apply_style (HW_APPLICATION (application));
}

static void
activate (GApplication *application)
{
  HwApplication *self = HW_APPLICATION (application);
  g_auto (GStrv) files = g_steal_pointer (&self->files);
  g_auto (GStrv) command = g_steal_pointer (&self->command);
  HwWindow *window = hw_window_new (GTK_APPLICATION (self));

  if (command != NULL)
    hw_window_record_command (window, (const char *const *) command);
  gtk_window_present (GTK_WINDOW (window));

  for (gsize i = 0; files != NULL && files[i] != NULL; i++) {
    g_autoptr (GFile) file = g_file_new_for_commandline_arg (files[i]);
    gboolean as_typed = g_str_equal (files[i], "-") || !g_file_is_native (file);

    hw_window_open (window, as_typed ? files[i] : g_file_peek_path (file));
  }
  if (command != NULL || files != NULL)
    hw_window_offer_drafts (window);
}

static int
handle_local_options (GApplication *application, GVariantDict *options)
{
  if (g_variant_dict_contains (options, "version")) {
    g_print ("hotwick %s\n", HW_VERSION);
    return EXIT_SUCCESS;
  }
  g_variant_dict_lookup (options, G_OPTION_REMAINING, "^aay", &HW_APPLICATION (application)->files);
  return -1;
}

/* GOption would drop the "--", and leave the program and its arguments among the files. */
static gboolean
local_command_line (GApplication *application, char ***arguments, int *status)
{
  HwApplication *self = HW_APPLICATION (application);
  char **word = *arguments;

  while (*word != NULL && !g_str_equal (*word, "--"))
    word++;
  if (*word != NULL && word[1] == NULL) {
    g_printerr ("hotwick: %s\n", _ ("Name the program to record after “--”."));
    *status = EXIT_USAGE;
    return TRUE;
  }
  if (*word != NULL) {
    self->command = g_strdupv (word + 1);
    for (; *word != NULL; word++)
      g_clear_pointer (word, g_free);
  }
  return G_APPLICATION_CLASS (hw_application_parent_class)
      ->local_command_line (application, arguments, status);
}

static void
finalize (GObject *object)
{
  g_strfreev (HW_APPLICATION (object)->files);
  g_strfreev (HW_APPLICATION (object)->command);
  G_OBJECT_CLASS (hw_application_parent_class)->finalize (object);
}

static void
hw_application_class_init (HwApplicationClass *klass)
{
  GApplicationClass *application_class = G_APPLICATION_CLASS (klass);

  G_OBJECT_CLASS (klass)->finalize = finalize;
  application_class->startup = startup;
  application_class->activate = activate;
  application_class->handle_local_options = handle_local_options;
  application_class->local_command_line = local_command_line;
}

static void
hw_application_init (HwApplication *self)
{
  static const GOptionEntry options[] = {
    { "version", 0, 0, G_OPTION_ARG_NONE, NULL, N_ ("Show the version") },
    { G_OPTION_REMAINING, 0, 0, G_OPTION_ARG_FILENAME_ARRAY, NULL, NULL,
      N_ ("[FILE…] [-- PROGRAM [ARG…]]") },
    { NULL },
  };

  g_application_add_main_option_entries (G_APPLICATION (self), options);
  g_application_set_option_context_summary (
      G_APPLICATION (self), _ ("Opens each FILE, or starts PROGRAM and records it."));
}

HwApplication *
hw_application_new (void)
{
  return g_object_new (HW_TYPE_APPLICATION, "application-id", HW_APP_ID, "flags",
                       G_APPLICATION_NON_UNIQUE, NULL);
}
