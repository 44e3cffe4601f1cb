/* An unsaved recording's place on disk: a private folder below the user's state folder.
 *
 * Whoever holds a draft holds the lock in its folder, which the kernel releases if they crash. So a
 * draft that can be claimed is one that nobody is writing or showing. One thread at a time. */
#pragma once

#include <glib.h>

typedef struct _HwDraft HwDraft;

/* Makes a folder for a recording of @program. */
HwDraft *hw_draft_new (const char *program, GError **error);
/* Takes the draft whose file is at @path, unless it is held or gone. */
HwDraft *hw_draft_claim (const char *path, GError **error);
/* Returns the new paths of the files that could be claimed, the newest first. */
GStrv hw_draft_list (void);

/* Of the session file. It belongs to @self. */
const char *hw_draft_get_path (HwDraft *self);

/* Lets go, and leaves the file to be offered. */
void hw_draft_release (HwDraft *self);
/* Lets go, and deletes the folder. */
void hw_draft_discard (HwDraft *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwDraft, hw_draft_release)
