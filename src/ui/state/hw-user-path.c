#include "ui/state/hw-user-path.h"

char *
hw_user_path_expand (const char *text)
{
  if (text[0] == '~' && (text[1] == '/' || text[1] == '\0'))
    return g_strconcat (g_get_home_dir (), text + 1, NULL);
  return g_strdup (text);
}

char *
hw_user_path_shorten (const char *path)
{
  const char *home = g_get_home_dir ();
  gsize length = strlen (home);
  g_autofree char *shorter = NULL;

  if (length > 1 && g_str_has_prefix (path, home) && (path[length] == '/' || path[length] == '\0'))
    shorter = g_strconcat ("~", path + length, NULL);
  return g_filename_display_name (shorter != NULL ? shorter : path);
}

char *
hw_user_path_join_words (const char *const *words)
{
  static const char harmless[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "%+,-./:=@_";
  g_autoptr (GString) line = g_string_new (NULL);

  for (gsize i = 0; words[i] != NULL; i++) {
    gboolean bare = words[i][0] != '\0' && words[i][strspn (words[i], harmless)] == '\0';
    g_autofree char *word = bare ? g_strdup (words[i]) : g_shell_quote (words[i]);

    g_string_append_printf (line, "%s%s", i > 0 ? " " : "", word);
  }
  return g_utf8_make_valid (line->str, -1);
}
