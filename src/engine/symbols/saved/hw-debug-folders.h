/* The programs, libraries and debug files below folders that the user chose, known by their build
 * ids whatever they are called. One thread at a time. */
#pragma once

#include "engine/model/hw-rows.h"

#include <gio/gio.h>

typedef struct _HwDebugFolders HwDebugFolders;

typedef struct {
  char *path;
  char *build_id;      /* or NULL */
  HwSymbolLevel level; /* the most that it can give */
  gboolean has_code;   /* it is not only what was split off */
} HwDebugFile;

/* Looks through @folders, any of which may be a single file. Links to folders are not followed. */
HwDebugFolders *hw_debug_folders_scan (const char *const *folders, GCancellable *cancellable,
                                       GError **error);
void hw_debug_folders_free (HwDebugFolders *self);

/* What these return belongs to @self. The first two may return NULL. */

/* The file of that build that can give most. */
const HwDebugFile *hw_debug_folders_find (const HwDebugFolders *self, const char *build_id,
                                          gboolean needs_code);
/* A file that is called as the module @name, or its debug file, would be. */
const HwDebugFile *hw_debug_folders_find_by_name (const HwDebugFolders *self, const char *name);
/* The paths of the files that a debug file may refer to: .dwp files, and those that dwz made. */
const GPtrArray *hw_debug_folders_list_shared (const HwDebugFolders *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDebugFolders, hw_debug_folders_free)
