/* The bytes of a file, held without a descriptor. One thread at a time may change them.
 *
 * A small file outside the system's folders is copied, since a build may write over it. Any other
 * is mapped, and then the file can still change underneath: read it between hw_image_guard_begin()
 * and hw_image_guard_end(), and trust what was read only if the image is still intact. */
#pragma once

#include <glib.h>
#include <sys/stat.h>

typedef struct {
  guint8 *data; /* writable, and private to this image */
  gsize size;
  char *path; /* NULL if it is not a file's */
  guint64 inode;
  gint64 mtime_ns;

  /*< private >*/
  gboolean mapped;
  gboolean is_copy; /* of a whole file */
  guint32 head_hash;
} HwImage;

/* Reads @fd, or @path if @fd is -1. Anything but a regular file is refused without blocking. */
HwImage *hw_image_open (const char *path, int fd, GError **error);
/* Takes @data, which came from g_malloc(). */
HwImage *hw_image_new_take (gpointer data, gsize size);
/* Unpacks raw DEFLATE data of at most @size bytes. Returns NULL if it is damaged. */
HwImage *hw_image_new_inflated (const guint8 *packed, gsize packed_size, gsize size);
void hw_image_free (HwImage *self);

/* Whether nobody has written over the file since it was opened. Deleting it does no harm. */
gboolean hw_image_is_intact (const HwImage *self);

/* Between these, which may nest, the calling thread reads zeros past the end of a file that has
 * shrunk, where it would get SIGBUS. The second returns FALSE if that happened. */
void hw_image_guard_begin (void);
gboolean hw_image_guard_end (void);

static inline gint64
hw_stat_get_mtime_ns (const struct stat *info)
{
  return (gint64) ((guint64) info->st_mtim.tv_sec * 1000000000 + info->st_mtim.tv_nsec);
}

/* Returns a new string of the @length bytes in lower-case hexadecimal. */
char *hw_format_hex (const guint8 *bytes, gsize length);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwImage, hw_image_free)
