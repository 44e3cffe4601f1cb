/* Writes a session file while the recording goes on, so that a crash loses only the last moment.
 * One thread at a time. */
#pragma once

#include "engine/model/hw-profile.h"

typedef struct _HwWriter HwWriter;

/* Checks that @path can be written, that it is missing, empty or a session, and that no other
 * writer has it. Then it starts a private file beside it; what is at @path stays as it is until
 * hw_writer_commit(). A link is followed; a device or a pipe is written directly. */
HwWriter *hw_writer_new (const char *path, GError **error);

/* Puts the file in place, and keeps a session that was there as NAME.old. Appending goes on
 * afterwards. A second call does nothing. */
gboolean hw_writer_commit (HwWriter *self, GError **error);
/* Where the session that was replaced is now, or NULL. It belongs to @self. */
const char *hw_writer_get_backup (HwWriter *self);

/* Writes what is new or edited in @snapshot since the last call, and holds a reference to it. All
 * snapshots must come from one builder. After a failure the file still opens, with what it held
 * before, and a later call writes what this one did not. */
gboolean hw_writer_append (HwWriter *self, HwProfile *snapshot, GError **error);

/* Marks the end of the file and flushes it to the disk. It does not commit. The file reads as
 * complete if the last snapshot's info says so. If the last append failed, this fails too. */
gboolean hw_writer_close (HwWriter *self, GError **error);

/* A file that was never committed vanishes. */
void hw_writer_free (HwWriter *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwWriter, hw_writer_free)
