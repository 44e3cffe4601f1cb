/* Spreads a whole command over the form's fields. */

#include "ui/state/hw-setup.h"

#include "engine/base/hw-host.h"
#include "engine/linux/hw-program.h"
#include "engine/recording/hw-shell-line.h"
#include "ui/state/hw-user-path.h"

/* @text and @folder are as the fields hold them. */
static gboolean
is_found (const char *text, const char *folder)
{
  g_autofree char *path = hw_user_path_expand (text);
  g_autofree char *base = *folder != '\0' ? hw_user_path_expand (folder) : NULL;
  g_autofree char *file = hw_program_locate (path, base);
  g_autofree char *program = hw_program_find (path, base, g_getenv ("PATH"), NULL);

  return program != NULL || hw_host_test (file, G_FILE_TEST_EXISTS);
}

static void
assign (HwSetup *self, const HwShellLine *line)
{
  g_object_set (self, "program", line->program, "arguments", line->arguments, NULL);
  if (*line->folder != '\0')
    g_object_set (self, "folder", line->folder, NULL);
  if (*line->environment != '\0')
    g_object_set (self, "environment", line->environment, NULL);
  if (*line->input != '\0')
    g_object_set (self, "input", line->input, NULL);
}

void
hw_setup_split_program (HwSetup *self, gboolean pasted)
{
  g_autofree char *program = NULL, *arguments = NULL, *folder = NULL, *whole = NULL;
  g_auto (HwShellLine) line = { 0 };

  g_object_get (self, "program", &program, "arguments", &arguments, "folder", &folder, NULL);
  if (strpbrk (g_strstrip (program), " \t") == NULL || is_found (program, g_strstrip (folder)))
    return;

  whole = g_strjoin (" ", program, pasted ? NULL : arguments, NULL);
  if (!hw_shell_line_parse (&line, whole))
    return;
  if (pasted)
    g_object_set (self, "input", "", NULL);
  if (pasted ||
      (!line.needs_shell && is_found (line.program, *line.folder != '\0' ? line.folder : folder)))
    assign (self, &line);
}

void
hw_setup_set_line (HwSetup *self, const char *text, const char *folder)
{
  g_autofree char *short_folder = hw_user_path_shorten (folder != NULL ? folder : "");
  g_auto (HwShellLine) line = { 0 };

  if (!hw_shell_line_parse (&line, text))
    return;
  g_object_set (self, "folder", short_folder, "environment", "", "input", "", NULL);
  assign (self, &line);
}
