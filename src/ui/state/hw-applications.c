#include "ui/state/hw-applications.h"

#include "engine/recording/hw-shell-line.h"
#include "engine/runtimes/hw-runtimes.h"
#include "ui/state/hw-user-path.h"

#define BUS_TIMEOUT_MS 2000
#define SOON (G_GINT64_CONSTANT (15) * 1000 * 1000 * 1000)
#define LONGEST_NAME 15 /* that the kernel keeps for a process */

static int
compare_names (gconstpointer first, gconstpointer second)
{
  return g_utf8_collate (g_app_info_get_display_name ((GAppInfo *) first),
                         g_app_info_get_display_name ((GAppInfo *) second));
}

GList *
hw_applications_list (void)
{
  g_autolist (GAppInfo) all = g_app_info_get_all ();
  GList *shown = NULL;

  for (GList *link = all; link != NULL; link = link->next) {
    if (g_app_info_should_show (link->data) && g_app_info_get_commandline (link->data) != NULL)
      shown = g_list_prepend (shown, g_object_ref (link->data));
  }
  return g_list_sort (shown, compare_names);
}

/* Replaces the field codes of the Desktop Entry Specification. Those for files become nothing. */
static char *
expand_codes (GDesktopAppInfo *application, const char *word)
{
  GString *text = g_string_new (NULL);

  for (const char *c = word; *c != '\0'; c++) {
    if (*c != '%' || c[1] == '\0' || *++c == '%')
      g_string_append_c (text, *c);
    else if (*c == 'c')
      g_string_append (text, g_app_info_get_name (G_APP_INFO (application)));
    else if (*c == 'k')
      g_string_append (text, g_desktop_app_info_get_filename (application));
  }
  return g_string_free (text, FALSE);
}

char *
hw_applications_dup_line (GDesktopAppInfo *application)
{
  g_autoptr (GStrvBuilder) builder = g_strv_builder_new ();
  g_auto (GStrv) words = NULL, command = NULL;

  if (!g_shell_parse_argv (g_app_info_get_commandline (G_APP_INFO (application)), NULL, &words,
                           NULL))
    return NULL;
  for (gsize i = 0; words[i] != NULL; i++) {
    g_autofree char *word = expand_codes (application, words[i]);

    if (*word != '\0' || *words[i] == '\0')
      g_strv_builder_add (builder, word);
  }
  command = g_strv_builder_end (builder);
  return hw_user_path_join_words ((const char *const *) command);
}

/* Returns the new name of its program's file, followed by the arguments that are not options: they
 * tell apart what one interpreter or launcher starts. Returns NULL if it cannot be started. */
static GStrv
dup_marks (GDesktopAppInfo *application)
{
  g_autoptr (GStrvBuilder) marks = g_strv_builder_new ();
  g_autofree char *text = hw_applications_dup_line (application);
  g_autofree char *name = NULL;
  g_auto (HwShellLine) line = { 0 };
  g_auto (GStrv) words = NULL;

  if (text == NULL || !hw_shell_line_parse (&line, text))
    return NULL;
  name = g_path_get_basename (line.program);
  g_strv_builder_add (marks, name);
  g_shell_parse_argv (line.arguments, NULL, &words, NULL);
  for (gsize i = 0; words != NULL && words[i] != NULL; i++) {
    if (*words[i] != '-')
      g_strv_builder_add (marks, words[i]);
  }
  return g_strv_builder_end (marks);
}

static gboolean
has_all (const char *command, char **words)
{
  while (*words != NULL && strstr (command, *words) != NULL)
    words++;
  return *words == NULL;
}

GDesktopAppInfo *
hw_applications_find (char **command)
{
  g_autolist (GAppInfo) applications = hw_applications_list ();
  g_autofree char *name = g_path_get_basename (command[0]);
  g_autofree char *arguments = g_strjoinv (" ", command + 1);

  for (GList *link = applications; link != NULL; link = link->next) {
    g_auto (GStrv) marks = dup_marks (link->data);

    if (marks != NULL && g_str_equal (marks[0], name) && has_all (arguments, marks + 1) &&
        !g_desktop_app_info_get_boolean (link->data, G_KEY_FILE_DESKTOP_KEY_TERMINAL))
      return g_object_ref (link->data);
  }
  return NULL;
}

static gboolean
keep (const HwListedProcess *process, HwListedProcess *copy)
{
  if (process != NULL)
    *copy = (HwListedProcess){ process->pid, process->birth, .runtime = process->runtime };
  return process != NULL;
}

gboolean
hw_applications_find_owner (GDesktopAppInfo *application, HwListedProcess *copy)
{
  GDBusConnection *bus = g_application_get_dbus_connection (g_application_get_default ());
  const char *id = g_app_info_get_id (G_APP_INFO (application));
  g_autofree char *name = g_strndup (id, strlen (id) - strlen (".desktop"));
  g_autoptr (HwProcessList) list = NULL;
  g_autoptr (GVariant) answer = NULL;
  guint32 pid;

  if (bus != NULL && g_dbus_is_name (name))
    answer = g_dbus_connection_call_sync (bus, "org.freedesktop.DBus", "/org/freedesktop/DBus",
                                          "org.freedesktop.DBus", "GetConnectionUnixProcessID",
                                          g_variant_new ("(s)", name), G_VARIANT_TYPE ("(u)"),
                                          G_DBUS_CALL_FLAGS_NONE, BUS_TIMEOUT_MS, NULL, NULL);
  if (answer == NULL)
    return FALSE;

  g_variant_get (answer, "(u)", &pid);
  list = hw_process_list_read (NULL, hw_runtimes_find_in_maps);
  return keep (hw_process_list_find (list, pid), copy);
}

/* An application's command is often a script that ends by becoming the real program. */
static const char *
get_last_name (const HwProfile *profile, const char *fallback)
{
  for (guint32 i = profile->n_processes; i > 0; i--) {
    if (profile->processes[i - 1].pid == profile->processes[0].pid)
      return profile->strings[profile->processes[i - 1].name];
  }
  return fallback;
}

gboolean
hw_applications_find_successor (GDesktopAppInfo *application, const HwProfile *profile,
                                HwListedProcess *copy)
{
  g_auto (GStrv) marks = dup_marks (application);
  g_autoptr (HwProcessList) list = NULL;
  const HwListedProcess *oldest = NULL;
  const char *name = get_last_name (profile, marks[0]);

  if (profile->info.end != HW_END_EXITED || profile->info.exit_status != 0 ||
      profile->info.left_children || profile->info.duration > SOON)
    return FALSE;
  if (hw_applications_find_owner (application, copy))
    return TRUE;

  list = hw_process_list_read (NULL, hw_runtimes_find_in_maps);
  for (guint i = 0; i < list->processes->len; i++) {
    const HwListedProcess *process = &g_array_index (list->processes, HwListedProcess, i);

    if (strncmp (process->name, name, LONGEST_NAME) == 0 && has_all (process->command, marks + 1) &&
        (oldest == NULL || process->birth < oldest->birth))
      oldest = process;
  }
  return keep (oldest, copy);
}
