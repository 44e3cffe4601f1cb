/* The installed applications, and the running copies that they hand their work to. Main thread
 * only. */
#pragma once

#include "engine/linux/hw-process-list.h"
#include "engine/model/hw-profile.h"

#include <gio/gdesktopappinfo.h>

/* Returns a new list of the GDesktopAppInfo that the desktop shows, by name. */
GList *hw_applications_list (void);
/* Returns the new line for a shell that starts @application with no file, or NULL. */
char *hw_applications_dup_line (GDesktopAppInfo *application);

/* Returns a reference to the one with a window that @command starts, wherever that build of it is,
 * or NULL. */
GDesktopAppInfo *hw_applications_find (char **command);

/* Finds the process that has the application's name on the session bus, to which a new one would
 * hand over. @copy gets no strings. */
gboolean hw_applications_find_owner (GDesktopAppInfo *application, HwListedProcess *copy);
/* The same after the fact, if @profile's program exited soon and without complaint. A process of
 * the same name then counts too, since browsers and others have ways of their own. */
gboolean hw_applications_find_successor (GDesktopAppInfo *application, const HwProfile *profile,
                                         HwListedProcess *copy);
