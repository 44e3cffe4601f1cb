/* Fetches debug information from the debuginfod servers in DEBUGINFOD_URLS, through elfutils'
 * client and its cache. This is Hotwick's only use of the network. Any thread. */
#pragma once

#include <glib.h>

typedef struct _HwDownloads HwDownloads;

/* The download that has been going on longest. */
typedef struct {
  char *name; /* the module's; the caller's to free */
  gint64 received;
  gint64 size; /* 0 until the server has said */
} HwDownload;

/* Whether a server is set and the client library is installed. The error has the remedy. */
gboolean hw_downloads_check (GError **error);

HwDownloads *hw_downloads_new (void);
HwDownloads *hw_downloads_ref (HwDownloads *self);
void hw_downloads_unref (HwDownloads *self);

/* Blocks, and returns the new path of the file in the cache. It returns NULL without an error if no
 * server has the file, or after a cancel. An error's message gives the cause alone. */
char *hw_downloads_fetch (HwDownloads *self, const char *name, const char *build_id,
                          GError **error);

/* Returns FALSE, and leaves @download alone, if there is none. */
gboolean hw_downloads_get_current (HwDownloads *self, HwDownload *download);

/* Gives up the downloads under way, and all later ones. */
void hw_downloads_cancel (HwDownloads *self);
/* The same, and waits a moment for them to end, so that the process can exit cleanly. */
void hw_downloads_finish (HwDownloads *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDownloads, hw_downloads_unref)
