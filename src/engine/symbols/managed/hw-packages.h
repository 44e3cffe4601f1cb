/* Tells which of a .NET program's assemblies came from packages, as its .deps.json says. The build
 * copies those beside the program's own, so their paths do not tell. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct _HwPackages HwPackages;

HwPackages *hw_packages_new (void);
void hw_packages_free (HwPackages *self);

/* Whether a .deps.json in the folder or the bundle of the assembly at @path has it in a package.
 * Each folder is read once. */
gboolean hw_packages_contain (HwPackages *self, const char *path);

/* Adds the file names of the packages' assemblies in a .deps.json to @names, a set of new strings.
 * A damaged one adds none. */
void hw_packages_parse (const guint8 *text, gsize size, GHashTable *names);
