#include "config.h"

#include "engine/symbols/common/hw-image.h"

#include "engine/base/hw-error.h"
#include "engine/base/hw-host.h"
#include "engine/model/hw-index.h"
#include "engine/symbols/common/hw-module-file.h"

#include <errno.h>
#include <fcntl.h>
#include <gio/gio.h>
#include <glib/gi18n.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_COPY_SIZE (2 << 20)
#define MAX_COPIED_BYTES (128 << 20)
#define MAX_DEFLATE_RATIO 1032
#define HEAD_SIZE 1024 /* holds an ELF file's layout and, as a rule, its build id */

static gint copied_bytes;
static gsize page_size;
static struct sigaction previous_action;
static __thread volatile sig_atomic_t guard_depth;
static __thread volatile sig_atomic_t guard_faulted;

/* Runs in a signal handler. */
static void
handle_bus_error (int number, siginfo_t *info, void *context)
{
  int saved_errno = errno;
  char *page = (char *) info->si_addr - ((guintptr) info->si_addr & (page_size - 1));

  if (guard_depth > 0 && info->si_code == BUS_ADRERR &&
      mmap (page, page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
            0) != MAP_FAILED) {
    guard_faulted = TRUE;
  } else {
    sigaction (number, &previous_action, NULL);
    raise (number);
  }
  errno = saved_errno;
}

void
hw_image_guard_begin (void)
{
  static gsize installed;

  if (g_once_init_enter (&installed)) {
    struct sigaction action = { .sa_sigaction = handle_bus_error, .sa_flags = SA_SIGINFO };

    page_size = sysconf (_SC_PAGESIZE);
    sigaction (SIGBUS, &action, &previous_action);
    g_once_init_leave (&installed, TRUE);
  }
  if (guard_depth++ == 0)
    guard_faulted = FALSE;
}

gboolean
hw_image_guard_end (void)
{
  guard_depth--;
  return !guard_faulted;
}

static guint32
hash_head (const HwImage *self)
{
  guint32 hash;

  hw_image_guard_begin ();
  hash = hw_hash_bytes (self->data, MIN (self->size, HEAD_SIZE));
  hw_image_guard_end ();
  return hash;
}

static gboolean
copy_file (HwImage *self, int fd)
{
  if (self->size > MAX_COPY_SIZE || hw_path_is_system (self->path) ||
      g_atomic_int_get (&copied_bytes) > MAX_COPIED_BYTES)
    return FALSE;

  self->data = g_malloc (self->size);
  if (pread (fd, self->data, self->size, 0) != (gssize) self->size) {
    g_clear_pointer (&self->data, g_free);
    return FALSE;
  }
  g_atomic_int_add (&copied_bytes, (gint) self->size);
  self->is_copy = TRUE;
  return TRUE;
}

static gboolean
map_file (HwImage *self, int fd)
{
  void *data = mmap (NULL, self->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);

  if (data == MAP_FAILED)
    return FALSE;
  self->data = data;
  self->mapped = TRUE;
  self->head_hash = hash_head (self);
  return TRUE;
}

static HwImage *
fail_with_errno (GError **error)
{
  int code = errno;

  g_set_error_literal (error, G_FILE_ERROR, g_file_error_from_errno (code), g_strerror (code));
  return NULL;
}

static gboolean
check_regular (const struct stat *info, GError **error)
{
  if (S_ISREG (info->st_mode) && info->st_size > 0)
    return TRUE;

  g_set_error_literal (error, HW_ERROR, HW_ERROR_UNKNOWN_FORMAT,
                       S_ISREG (info->st_mode) ? _ ("It is empty")
                                               : _ ("It is not a regular file"));
  return FALSE;
}

static HwImage *
read_descriptor (const char *path, int fd, GError **error)
{
  g_autoptr (HwImage) self = g_new0 (HwImage, 1);
  struct stat info;

  if (fstat (fd, &info) != 0)
    return fail_with_errno (error);
  if (!check_regular (&info, error))
    return NULL;

  self->path = g_strdup (path);
  self->size = info.st_size;
  self->inode = info.st_ino;
  self->mtime_ns = hw_stat_get_mtime_ns (&info);
  if (!copy_file (self, fd) && !map_file (self, fd))
    return fail_with_errno (error);
  return g_steal_pointer (&self);
}

HwImage *
hw_image_open (const char *path, int fd, GError **error)
{
  g_autofree char *reached = NULL;
  struct stat info;
  HwImage *self;

  if (fd >= 0)
    return read_descriptor (path, fd, error);

  /* Look first: merely opening a device can set it going. */
  reached = hw_host_locate (path);
  if (stat (reached, &info) != 0)
    return fail_with_errno (error);
  if (!check_regular (&info, error))
    return NULL;
  if ((fd = open (reached, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)) < 0)
    return fail_with_errno (error);

  self = read_descriptor (path, fd, error);
  close (fd);
  return self;
}

HwImage *
hw_image_new_take (gpointer data, gsize size)
{
  HwImage *self = g_new0 (HwImage, 1);

  self->data = data;
  self->size = size;
  return self;
}

HwImage *
hw_image_new_inflated (const guint8 *packed, gsize packed_size, gsize size)
{
  g_autoptr (GZlibDecompressor) inflater = g_zlib_decompressor_new (G_ZLIB_COMPRESSOR_FORMAT_RAW);
  g_autofree guint8 *bytes = NULL;
  gsize n_read, n_written;

  if (size / MAX_DEFLATE_RATIO >= packed_size || (bytes = g_try_malloc (size)) == NULL ||
      g_converter_convert (G_CONVERTER (inflater), packed, packed_size, bytes, size,
                           G_CONVERTER_INPUT_AT_END, &n_read, &n_written,
                           NULL) != G_CONVERTER_FINISHED)
    return NULL;
  return hw_image_new_take (g_steal_pointer (&bytes), n_written);
}

void
hw_image_free (HwImage *self)
{
  if (self->mapped) {
    munmap (self->data, self->size);
  } else if (self->data != NULL) {
    if (self->is_copy)
      g_atomic_int_add (&copied_bytes, -(gint) self->size);
    g_free (self->data);
  }
  g_free (self->path);
  g_free (self);
}

gboolean
hw_image_is_intact (const HwImage *self)
{
  g_autofree char *reached = NULL;
  struct stat info;

  if (!self->mapped)
    return TRUE;
  reached = hw_host_locate (self->path);
  if (stat (reached, &info) == 0 && info.st_ino == self->inode &&
      ((gsize) info.st_size != self->size || hw_stat_get_mtime_ns (&info) != self->mtime_ns))
    return FALSE;
  return hash_head (self) == self->head_hash;
}

char *
hw_format_hex (const guint8 *bytes, gsize length)
{
  static const char digits[] = "0123456789abcdef";
  char *text = g_malloc0 (2 * length + 1);

  for (gsize i = 0; i < length; i++) {
    text[2 * i] = digits[bytes[i] >> 4];
    text[2 * i + 1] = digits[bytes[i] & 15];
  }
  return text;
}
