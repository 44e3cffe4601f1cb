#include "config.h"

#include "engine/base/hw-host.h"

#include "engine/base/hw-error.h"

#include <gio/gio.h>
#include <glib/gi18n.h>
#include <stdlib.h>

#define SANDBOX_FACTS "/.flatpak-info"
#define OWN_FILES "/app"
#define HOST_SYSTEM "/run/host"
#define MAX_LINKS 40

/* The runtime takes these places, and the host's appear under HOST_SYSTEM. */
static const char *const moved_folders[] = { "/usr", "/etc",   "/bin",   "/sbin",
                                             "/lib", "/lib32", "/lib64", NULL };
static const char *const hidden_folders[] = { "/tmp", "/var/tmp", "/dev/shm", NULL };

static gpointer
read_app_path (gpointer unused)
{
  g_autoptr (GKeyFile) facts = g_key_file_new ();

  g_key_file_load_from_file (facts, SANDBOX_FACTS, G_KEY_FILE_NONE, NULL);
  return g_key_file_get_string (facts, "Instance", "app-path", NULL);
}

/* The host's name for OWN_FILES, or NULL outside a sandbox. */
static const char *
get_app_path (void)
{
  static GOnce once = G_ONCE_INIT;

  return g_once (&once, read_app_path, NULL);
}

gboolean
hw_host_is_outside (void)
{
  return get_app_path () != NULL;
}

/* Returns the rest of @path if it is @folder or inside it, or else NULL. */
static const char *
skip_folder (const char *path, const char *folder)
{
  const char *rest = g_str_has_prefix (path, folder) ? path + strlen (folder) : NULL;

  return rest != NULL && (*rest == '\0' || *rest == '/') ? rest : NULL;
}

static const char *
find_folder (const char *path, const char *const *folders)
{
  while (*folders != NULL && skip_folder (path, *folders) == NULL)
    folders++;
  return *folders;
}

static char *
translate (const char *path)
{
  const char *own = skip_folder (path, get_app_path ());

  if (own != NULL)
    return g_strconcat (OWN_FILES, own, NULL);
  return g_strconcat (find_folder (path, moved_folders) != NULL ? HOST_SYSTEM : "", path, NULL);
}

/* The kernel would follow an absolute link, such as those of /etc/alternatives, into the runtime.
 */
static char *
follow_links (const char *path)
{
  g_autofree char *here = g_path_is_absolute (path) ? g_strdup ("/") : g_get_current_dir ();
  g_autoptr (GString) rest = g_string_new (path);
  guint n_links = 0;

  while (rest->len > 0) {
    gsize length = strcspn (rest->str, "/");
    g_autofree char *name = g_strndup (rest->str, length);
    g_autofree char *next = g_canonicalize_filename (name, here);
    g_autofree char *reached = translate (next);
    g_autofree char *link = n_links < MAX_LINKS ? g_file_read_link (reached, NULL) : NULL;

    g_string_erase (rest, 0, (gssize) (link != NULL ? length : MIN (length + 1, rest->len)));
    if (link != NULL) {
      n_links++;
      g_string_prepend (rest, link);
      g_free (next);
      next = g_strdup (g_path_is_absolute (link) ? "/" : here);
    }
    g_free (here);
    here = g_steal_pointer (&next);
  }
  return g_steal_pointer (&here);
}

char *
hw_host_locate (const char *path)
{
  g_autofree char *real = hw_host_is_outside () ? follow_links (path) : NULL;

  return real != NULL ? translate (real) : g_strdup (path);
}

gboolean
hw_host_test (const char *path, GFileTest test)
{
  g_autofree char *reached = hw_host_locate (path);

  return g_file_test (reached, test);
}

char *
hw_host_resolve (const char *path)
{
  if (!hw_host_is_outside ())
    return realpath (path, NULL);
  return hw_host_test (path, G_FILE_TEST_EXISTS) ? follow_links (path) : NULL;
}

char *
hw_host_export (const char *path)
{
  const char *own = hw_host_is_outside () ? skip_folder (path, OWN_FILES) : NULL;

  return own != NULL ? g_strconcat (get_app_path (), own, NULL) : g_strdup (path);
}

/* The user may have opened more to the sandbox than its manifest asks for. */
static gboolean
is_shared (const char *path)
{
  g_autoptr (GKeyFile) facts = g_key_file_new ();
  g_auto (GStrv) shares = NULL;

  g_key_file_load_from_file (facts, SANDBOX_FACTS, G_KEY_FILE_NONE, NULL);
  shares = g_key_file_get_string_list (facts, "Context", "filesystems", NULL, NULL);
  for (gsize i = 0; shares != NULL && shares[i] != NULL; i++) {
    shares[i][strcspn (shares[i], ":")] = '\0';
    if (skip_folder (path, shares[i]) != NULL)
      return TRUE;
  }
  return skip_folder (path, g_get_home_dir ()) != NULL;
}

gboolean
hw_host_is_hidden (const char *path)
{
  g_autofree char *real = hw_host_is_outside () ? follow_links (path) : NULL;

  return real != NULL && find_folder (real, hidden_folders) != NULL &&
         skip_folder (real, get_app_path ()) == NULL && !is_shared (real);
}

static GStrv
split_environment (GBytes *printed)
{
  g_autoptr (GStrvBuilder) variables = g_strv_builder_new ();
  gsize size;
  const char *text = g_bytes_get_data (printed, &size);

  for (gsize at = 0; at < size; at += strnlen (text + at, size - at) + 1) {
    g_autofree char *variable = g_strndup (text + at, size - at);

    g_strv_builder_add (variables, variable);
  }
  return g_strv_builder_end (variables);
}

GStrv
hw_host_get_environment (GError **error)
{
  g_autoptr (GSubprocess) process = NULL;
  g_autoptr (GBytes) printed = NULL;

  if (!hw_host_is_outside ())
    return g_get_environ ();

  process = g_subprocess_new (G_SUBPROCESS_FLAGS_STDOUT_PIPE, NULL, "flatpak-spawn", "--host",
                              "--directory=/", "env", "-0", NULL);
  if (process != NULL && g_subprocess_communicate (process, NULL, NULL, &printed, NULL, NULL) &&
      g_subprocess_get_successful (process))
    return split_environment (printed);

  g_set_error (
      error, HW_ERROR, HW_ERROR_FAILED,
      _ ("Cannot start programs outside the Flatpak sandbox. Allow it with “flatpak override --user --talk-name=org.freedesktop.Flatpak %s”."),
      HW_APP_ID);
  return NULL;
}
