/* Reads and saves whole session files, as docs/session-format.md describes them. Any thread.
 *
 * Every @progress and @cancellable may be NULL. To open a file by its path, use hw_formats_load().
 */
#pragma once

#include "engine/base/hw-progress.h"
#include "engine/model/hw-builder.h"

#include <gio/gio.h>

#define HW_STORE_VERSION 1
#define HW_STORE_MINOR_VERSION 1

/* Returns whether a file that starts with @head is a session. */
gboolean hw_store_sniff (const guint8 *head, gsize length);

/* Returns a new profile. A session that is cut short or damaged gives what came before the fault,
 * with a warning among its messages and info.complete unset. @size is only for @progress, and may
 * be 0. Errors do not name the file. */
HwProfile *hw_store_load (GInputStream *stream, goffset size, HwProgress progress, gpointer data,
                          GCancellable *cancellable, GError **error);
/* The same, as a new builder. */
HwBuilder *hw_store_read (GInputStream *stream, goffset size, HwProgress progress, gpointer data,
                          GCancellable *cancellable, GError **error);

/* Saves @profile at @path, readable by the user alone if the file is new. A failure leaves an
 * existing file as it was. @view_state, unless NULL, is saved in place of the profile's own. */
gboolean hw_store_save (const HwProfile *profile, const char *path, const char *view_state,
                        HwProgress progress, gpointer data, GCancellable *cancellable,
                        GError **error);

/* The same, to a @stream that stays open. */
gboolean hw_store_write (const HwProfile *profile, GOutputStream *stream, const char *view_state,
                         HwProgress progress, gpointer data, GCancellable *cancellable,
                         GError **error);
