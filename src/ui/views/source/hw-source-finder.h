/* Finds the source file that a profile names, by its path and its digest.
 * Any thread; these calls block.
 *
 * The path comes from a file, so only a regular file of a sane size is ever opened. */
#pragma once

#include <gio/gio.h>

typedef struct {
  char *path;    /* where it was found */
  GBytes *bytes; /* those that were checked, in whatever encoding */
  gboolean changed;
} HwFoundSource;

/* Looks at @path, and then for the end of @path below each folder that was remembered. A file whose
 * SHA-256 is @digest wins over any other; @digest may be empty. */
HwFoundSource *hw_source_find (const char *path, const char *digest, GError **error);
void hw_found_source_free (HwFoundSource *self);

/* Adds @folder to those that are searched, in this run and later ones. */
gboolean hw_source_remember_folder (const char *folder, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwFoundSource, hw_found_source_free)
