/* A stream to a file that takes its place only when it is committed, so that a failure or a kill
 * leaves what was there before. Its errors name the file and the remedy. One thread at a time. */
#pragma once

#include <gio/gio.h>

#define HW_TYPE_ATOMIC_FILE (hw_atomic_file_get_type ())
G_DECLARE_FINAL_TYPE (HwAtomicFile, hw_atomic_file, HW, ATOMIC_FILE, GOutputStream)

typedef enum {
  HW_ATOMIC_FILE_PRIVATE = 1 << 0,   /* for the user alone, whatever the umask */
  HW_ATOMIC_FILE_KEEP_MODE = 1 << 1, /* a file that is replaced passes its permissions on */
  HW_ATOMIC_FILE_RECORDING = 1 << 2, /* while it is open, no other may be made at its path */
} HwAtomicFileFlags;

/* Follows links. A device, a pipe or /dev/stdout is written directly; a folder, a disk, a read-only
 * file or one that a recording is being written to is refused. Dropping the last reference before
 * the commit removes the new file. */
HwAtomicFile *hw_atomic_file_new (const char *path, HwAtomicFileFlags flags, GError **error);

/* Whether writes go straight to their destination, and cannot be taken back. */
gboolean hw_atomic_file_is_direct (HwAtomicFile *self);
/* With links followed. It belongs to @self. */
const char *hw_atomic_file_get_path (HwAtomicFile *self);
goffset hw_atomic_file_get_length (HwAtomicFile *self);
/* Takes back all but the first @length bytes. Returns whether it could. */
gboolean hw_atomic_file_truncate (HwAtomicFile *self, goffset length);

/* Waits until what was written is on the disk. */
gboolean hw_atomic_file_sync (HwAtomicFile *self, GError **error);
/* Puts the file in place. Writing may go on afterwards, and a second call does nothing. */
gboolean hw_atomic_file_commit (HwAtomicFile *self, GError **error);
