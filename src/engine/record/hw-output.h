/* Holds the newest of what the target has printed, and makes it fit to show. Any thread. */
#pragma once

#include <glib.h>

typedef struct _HwOutput HwOutput;

HwOutput *hw_output_new (void);
void hw_output_free (HwOutput *self);

/* @n_dropped bytes before these were lost on the way. */
void hw_output_append (HwOutput *self, const char *bytes, gsize length, guint64 n_dropped);

/* As hw_session_take_output(). A character or an escape code may be split between appends. */
char *hw_output_take (HwOutput *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwOutput, hw_output_free)
