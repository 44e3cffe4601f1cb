/* Holds the newest of what the target has printed, and makes it fit to show. Any thread. */
#pragma once

#include <glib.h>

typedef struct _HwConsole HwConsole;

HwConsole *hw_console_new (void);
void hw_console_free (HwConsole *self);

/* @n_dropped bytes before these were lost on the way. */
void hw_console_append (HwConsole *self, const char *bytes, gsize length, guint64 n_dropped);

/* As hw_session_take_output(). A character or an escape code may be split between appends. */
char *hw_console_take (HwConsole *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwConsole, hw_console_free)
