/* Reads the files that a single-file publish appends to a .NET program's host. Any thread.
 *
 * The path of such a file is the program's, a slash and its own name: "/opt/Shop/Shop.dll". */
#pragma once

#include "engine/symbols/common/hw-image.h"
#include "engine/symbols/managed/hw-byte-reader.h"

typedef enum {
  HW_BUNDLE_ASSEMBLY = 1,
  HW_BUNDLE_DEPS_JSON = 3,
} HwBundleFileType;

/* Both point into bytes that must outlast them. Read those under the image's guard. */
typedef struct {
  HwByteReader program;
  HwByteReader entries;
  guint32 n_left;
  guint32 version;
} HwBundle;

typedef struct {
  guint type;        /* an HwBundleFileType, or another */
  HwByteReader path; /* within the bundle */
  HwByteReader stored;
  guint64 size;
  gboolean is_compressed;
} HwBundleEntry;

/* Whether @data has the mark of a .NET host, which it bears with or without a bundle. */
gboolean hw_bundle_has_mark (HwByteReader data);

/* Returns FALSE if @program has no bundle, or its header is damaged. */
gboolean hw_bundle_init (HwBundle *self, HwByteReader program);
/* Returns FALSE after the last entry, or at a damaged one. */
gboolean hw_bundle_next (HwBundle *self, HwBundleEntry *entry);

/* Whether the last part of the entry's path is @name. */
gboolean hw_bundle_entry_has_name (const HwBundleEntry *self, const char *name);
/* Returns a new copy of the file, or NULL if it is damaged or too large. */
HwImage *hw_bundle_entry_extract (const HwBundleEntry *self);

/* Returns the program that @path leads through, or NULL if it leads through a folder. */
HwImage *hw_bundle_open_program (const char *path);
