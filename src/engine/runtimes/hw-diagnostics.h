/* The socket on which a .NET runtime takes requests from tools. Any thread. */
#pragma once

#include <glib.h>

gboolean hw_diagnostics_is_listening (guint32 pid);

/* Returns a new connection to the runtime in @pid, or -1. The error is a cause and a remedy. */
int hw_diagnostics_connect (guint32 pid, GError **error);

/* Asks the runtime to load @library as its profiler and to give it @data, and sets @result to its
 * HRESULT. Sets errno if there is no answer. */
gboolean hw_diagnostics_attach (int connection, const char *library, const char *data,
                                guint32 *result);

/* Returns the new name of the variable that turns @feature off in @pid, or NULL. @feature is "",
 * "_IPC" or "_Profiler". */
char *hw_diagnostics_find_switch (guint32 pid, const char *feature);
