/* Holds the newest of what the target has printed, and makes it fit to show. Any thread. */
#pragma once

#include <glib.h>

typedef struct _HwConsole HwConsole;

HwConsole *hw_console_new (void);
void hw_console_free (HwConsole *self);

/* @n_dropped bytes before these were lost on the way. */
void hw_console_append (HwConsole *self, const char *bytes, gsize length, guint64 n_dropped);

/* Returns what was printed since the last call, as a new string of valid UTF-8 with no escape
 * codes. When more than a megabyte is waiting, a line that says so replaces the oldest. A character
 * or an escape code may be split between appends. */
char *hw_console_take (HwConsole *self);
/* In place of that, for a terminal: the oldest bytes as they were printed, @most or a few more. */
GBytes *hw_console_take_bytes (HwConsole *self, gsize most);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwConsole, hw_console_free)
