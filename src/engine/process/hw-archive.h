/* What can still be found of the code in a recording from another time or machine. Its process ids
 * mean nothing here, and the file at a path may be another build. One thread at a time.
 *
 * A file is taken if it has the recorded build id, at its path or in perf's build-id cache. Where
 * no id was recorded, it must be the same inode and not have been written to since. */
#pragma once

#include <glib.h>
#include <sys/types.h>

/* perf keeps this many bytes of a build id. */
#define HW_PERF_BUILD_ID_SIZE 20

typedef struct {
  guint64 start;
  guint64 end;
  guint64 offset; /* in the file */
  guint64 inode;
  const char *path;
  guint64 generation;   /* of the inode, or 0 if unknown */
  const char *build_id; /* hexadecimal, or NULL */
} HwMapping;

typedef struct _HwArchive HwArchive;

/* The recording belongs to @owner, and had ended by @end_ns, in nanoseconds since 1970. */
HwArchive *hw_archive_new (uid_t owner, gint64 end_ns);
void hw_archive_free (HwArchive *self);

uid_t hw_archive_get_owner (const HwArchive *self);
/* The folder of perf's build-id cache. */
const char *hw_archive_get_cache (const HwArchive *self);

/* These are as uname() gave them where it was recorded. */
void hw_archive_set_host (HwArchive *self, const char *name);
void hw_archive_set_release (HwArchive *self, const char *release);
/* The time of the sample that is being read, on perf's clock. It is below 2^62. */
void hw_archive_set_time (HwArchive *self, gint64 time);
void hw_archive_add_build_id (HwArchive *self, const char *path, const char *build_id);
/* Returns NULL if none was recorded. */
const char *hw_archive_get_build_id (const HwArchive *self, const HwMapping *mapping);

/* Returns a new descriptor of the file that was at @mapping, or -1. */
int hw_archive_open (const HwArchive *self, const HwMapping *mapping);
/* Whether it says under which kernel it was recorded. */
gboolean hw_archive_names_kernel (const HwArchive *self);
/* Whether it was recorded under the build of the kernel that is running now. */
gboolean hw_archive_has_our_kernel (const HwArchive *self);
/* Returns the new text of the cache's copy of the recorded kernel's /proc/kallsyms, or NULL. */
char *hw_archive_read_kernel_symbols (const HwArchive *self);

/* The paths of the files that were needed and not found, in that order. */
void hw_archive_note_missing (HwArchive *self, const char *path);
const GPtrArray *hw_archive_list_missing (const HwArchive *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwArchive, hw_archive_free)
