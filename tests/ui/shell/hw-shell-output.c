/* Reads the Output page. */

#include "ui/shell/hw-shell-test.h"

#include "ui/hw-features.h"

#if HW_HAVE_VTE
#include <vte/vte.h>

GtkWidget *
hw_shell_find_terminal (HwWindow *window)
{
  return hw_ui_find_type (window, VTE_TYPE_TERMINAL);
}

static char *
read_terminal (GtkWidget *terminal)
{
  g_autoptr (GOutputStream) stream = g_memory_output_stream_new_resizable ();

  g_assert_true (vte_terminal_write_contents_sync (VTE_TERMINAL (terminal), stream,
                                                   VTE_WRITE_DEFAULT, NULL, NULL));
  g_assert_cmpint (g_output_stream_write (stream, "", 1, NULL, NULL), ==, 1);
  return g_strdup (g_memory_output_stream_get_data (G_MEMORY_OUTPUT_STREAM (stream)));
}
#else
GtkWidget *
hw_shell_find_terminal (HwWindow *window)
{
  return NULL;
}
#endif

char *
hw_shell_dup_output (HwWindow *window)
{
  GtkWidget *log = hw_ui_find_id (window, "output");
  char *text;

#if HW_HAVE_VTE
  if (hw_shell_find_terminal (window) != NULL)
    return read_terminal (hw_shell_find_terminal (window));
#endif
  if (log == NULL)
    return g_strdup ("");
  g_object_get (gtk_text_view_get_buffer (hw_ui_find_type (log, GTK_TYPE_TEXT_VIEW)), "text", &text,
                NULL);
  return text;
}

gboolean
hw_shell_shows_output (HwWindow *window, const char *part)
{
  g_autofree char *text = hw_shell_dup_output (window);

  return strstr (text, part) != NULL;
}
