/* The terminal of a started program. It exists only if HW_HAVE_VTE. Main thread only.
 *
 * While it has the focus and the program runs, Ctrl with a letter goes to the program and not to
 * the window's shortcuts. Ctrl+Tab leaves it, and Ctrl+Shift+C and Ctrl+Shift+V copy and paste. */
#pragma once

#include "engine/session/hw-started-program.h"

#include <gtk/gtk.h>

/* Takes a reference to @program, and from then on all of its output. */
GtkWidget *hw_terminal_view_new (HwStartedProgram *program);
void hw_terminal_view_focus (GtkWidget *view);
/* Shows lines of plain text that are not the program's. */
void hw_terminal_view_append (GtkWidget *view, const char *text);
