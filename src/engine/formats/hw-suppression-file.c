#include "config.h"

#include "engine/formats/hw-suppression-file.h"

#include "engine/base/hw-error.h"
#include "engine/formats/hw-formats.h"
#include "engine/query/hw-suppressions.h"

#include <glib/gi18n.h>

#define PREFIX "leak:"
#define MAX_FILE_SIZE (1 << 20)

static gboolean G_GNUC_PRINTF (2, 3) refuse (GError **error, const char *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error, g_error_new_valist (HW_ERROR, HW_ERROR_DAMAGED, format, arguments));
  va_end (arguments);
  return FALSE;
}

gboolean
hw_suppression_file_add_line (const char *line, gsize length, GPtrArray *patterns, GError **error)
{
  g_autofree char *copy = g_strstrip (g_utf8_make_valid (line, (gssize) length));
  char *pattern;

  if (memchr (line, '\0', length) != NULL)
    return refuse (error, "%s", _ ("It is not text."));
  if (*copy == '\0' || *copy == '#')
    return TRUE;
  if (*copy == '{')
    return refuse (error, "%s",
                   _ ("It starts one of Valgrind’s suppressions. Write “leak:FUNCTION” instead."));
  if (!g_str_has_prefix (copy, PREFIX))
    return refuse (error, "%s",
                   _ ("It must be “leak:PATTERN”, or a comment that starts with “#”."));

  /* No name has a blank and then a hash in it, so that starts a comment. */
  pattern = copy + strlen (PREFIX);
  for (char *c = pattern; *c != '\0'; c++) {
    if (g_ascii_isspace (c[0]) && c[1] == '#')
      c[1] = '\0';
  }
  g_strstrip (pattern);

  if (*pattern == '\0')
    return refuse (error, "%s", _ ("It has no pattern after “leak:”."));
  if (strlen (pattern) > HW_MAX_SUPPRESSION_LENGTH)
    return refuse (error, _ ("Its pattern is longer than the limit of %d bytes."),
                   HW_MAX_SUPPRESSION_LENGTH);
  if (g_ptr_array_find_with_equal_func (patterns, pattern, g_str_equal, NULL))
    return TRUE;
  if (patterns->len >= HW_MAX_SUPPRESSIONS)
    return refuse (error, _ ("It is past the limit of %d suppressions."), HW_MAX_SUPPRESSIONS);

  g_ptr_array_add (patterns, g_strdup (pattern));
  return TRUE;
}

gboolean
hw_suppression_file_read (HwInput *input, GPtrArray *patterns, GError **error)
{
  const char *line;
  gsize length;

  hw_input_peek (input, MAX_FILE_SIZE + 1, &length);
  if (length > MAX_FILE_SIZE)
    return refuse (error, _ ("It is larger than the limit of %d MiB."), MAX_FILE_SIZE >> 20);

  while ((line = hw_input_read_line (input, &length)) != NULL) {
    if (!hw_suppression_file_add_line (line, length, patterns, error)) {
      g_prefix_error (error, _ ("Line %llu: "),
                      (unsigned long long) hw_input_get_line_number (input));
      return FALSE;
    }
  }
  return hw_input_check (input, error);
}

gboolean
hw_suppression_file_load (const char *path, GPtrArray *patterns, GError **error)
{
  g_autoptr (HwInput) input = hw_formats_open (path, NULL, NULL, NULL, error);
  g_autofree char *shown = g_filename_display_name (path);

  if (input != NULL && hw_suppression_file_read (input, patterns, error))
    return TRUE;
  g_prefix_error (error, _ ("Cannot read the suppressions in “%s”. "), shown);
  return FALSE;
}
