#include "engine/process/hw-archive.h"

#include "engine/base/hw-host.h"
#include "engine/symbols/native/hw-elf.h"

#include <fcntl.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <unistd.h>

#define KERNEL "[kernel.kallsyms]"
/* perf's clock starts a little apart from the monotonic one, and NTP does not steer it. */
#define CLOCK_OFFSET_NS 2000000000
#define CLOCK_DRIFT_DIVISOR 10000

struct _HwArchive {
  uid_t owner;
  gint64 end_ns;
  gint64 time; /* on perf's clock, or 0 */
  char *cache;
  gboolean has_release, has_our_host, has_our_release;
  GHashTable *build_ids; /* by path; NULL for a path that has several */
  GPtrArray *missing;
};

HwArchive *
hw_archive_new (uid_t owner, gint64 end_ns)
{
  HwArchive *self = g_new (HwArchive, 1);

  *self = (HwArchive){
    .owner = owner,
    .end_ns = end_ns,
    .cache = g_build_filename (g_get_home_dir (), ".debug", NULL),
    .build_ids = g_hash_table_new_full (g_str_hash, g_str_equal, g_free, g_free),
    .missing = g_ptr_array_new_with_free_func (g_free),
  };
  return self;
}

void
hw_archive_free (HwArchive *self)
{
  g_hash_table_unref (self->build_ids);
  g_ptr_array_unref (self->missing);
  g_free (self->cache);
  g_free (self);
}

uid_t
hw_archive_get_owner (const HwArchive *self)
{
  return self->owner;
}

const char *
hw_archive_get_cache (const HwArchive *self)
{
  return self->cache;
}

void
hw_archive_set_host (HwArchive *self, const char *name)
{
  struct utsname ours;

  self->has_our_host = uname (&ours) == 0 && g_str_equal (ours.nodename, name);
}

void
hw_archive_set_release (HwArchive *self, const char *release)
{
  struct utsname ours;

  self->has_release = TRUE;
  self->has_our_release = uname (&ours) == 0 && g_str_equal (ours.release, release);
}

void
hw_archive_set_time (HwArchive *self, gint64 time)
{
  self->time = time;
}

void
hw_archive_add_build_id (HwArchive *self, const char *path, const char *build_id)
{
  gpointer known;
  gboolean is_ambiguous = g_hash_table_lookup_extended (self->build_ids, path, NULL, &known) &&
                          g_strcmp0 (known, build_id) != 0;

  g_hash_table_insert (self->build_ids, g_strdup (path), is_ambiguous ? NULL : g_strdup (build_id));
}

const char *
hw_archive_get_build_id (const HwArchive *self, const HwMapping *mapping)
{
  return mapping->build_id != NULL ? mapping->build_id
                                   : g_hash_table_lookup (self->build_ids, mapping->path);
}

/* perf cuts a long id, and older versions fill a short one up with zeros. */
static gboolean
is_same_build (const char *recorded, const char *found)
{
  if (found == NULL)
    return FALSE;
  for (int i = 0; i < 2 * HW_PERF_BUILD_ID_SIZE; i++) {
    if ((*recorded != '\0' ? *recorded++ : '0') != (*found != '\0' ? *found++ : '0'))
      return FALSE;
  }
  return TRUE;
}

/* It looks first, since merely opening a device can set it going. */
static int
open_regular (const char *path, struct stat *status)
{
  g_autofree char *reached = hw_host_locate (path);

  if (stat (reached, status) != 0 || !S_ISREG (status->st_mode) || status->st_size == 0)
    return -1;
  return open (reached, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
}

static int
open_build (const char *path, const char *build_id)
{
  struct stat status;
  int fd = open_regular (path, &status);
  g_autoptr (HwElf) elf = fd >= 0 ? hw_elf_new (hw_image_open (path, fd, NULL), NULL) : NULL;

  if (fd >= 0 && (elf == NULL || !is_same_build (build_id, elf->build_id)))
    close (g_steal_fd (&fd));
  return fd;
}

/* A rebuilt file often gets the same inode, in a new generation. Not every file system tells. */
static gboolean
has_generation (int fd, guint64 recorded)
{
  long generation = 0;

  return recorded == 0 || ioctl (fd, FS_IOC_GETVERSION, &generation) != 0 ||
         (guint32) generation == (guint32) recorded;
}

/* The latest date, in nanoseconds since 1970, at which the current sample can have been taken. A
 * copy of a recording has a new date, but its samples still count from a boot: this one or an
 * earlier. */
static gint64
get_latest_date (const HwArchive *self)
{
  gint64 boot = (g_get_real_time () - g_get_monotonic_time ()) * 1000;

  if (self->time == 0)
    return self->end_ns;
  return MIN (self->end_ns, boot + self->time + CLOCK_OFFSET_NS + self->time / CLOCK_DRIFT_DIVISOR);
}

static int
open_untouched (const HwArchive *self, const HwMapping *mapping)
{
  struct stat status;
  int fd = open_regular (mapping->path, &status);

  if (fd >= 0 &&
      (status.st_ino != mapping->inode || hw_stat_get_mtime_ns (&status) > get_latest_date (self) ||
       !has_generation (fd, mapping->generation)))
    close (g_steal_fd (&fd));
  return fd;
}

static char *
find_in_cache (const HwArchive *self, const char *build_id, const char *name)
{
  return g_strdup_printf ("%s/.build-id/%.2s/%s/%s", self->cache, build_id, build_id + 2, name);
}

int
hw_archive_open (const HwArchive *self, const HwMapping *mapping)
{
  const char *build_id = hw_archive_get_build_id (self, mapping);
  gboolean has_path = mapping->path[0] == '/';
  g_autofree char *cached = NULL;
  int fd;

  if (build_id == NULL)
    return has_path ? open_untouched (self, mapping) : -1;
  if (has_path && (fd = open_build (mapping->path, build_id)) >= 0)
    return fd;
  cached = find_in_cache (self, build_id, has_path ? "elf" : "vdso");
  return open_build (cached, build_id);
}

/* The file is a row of ELF notes. Returns a new text, or NULL. */
static char *
read_running_build_id (void)
{
  g_autofree char *notes = NULL;
  gsize size = 0;
  Elf64_Nhdr note;

  g_file_get_contents ("/sys/kernel/notes", &notes, &size, NULL);
  for (gsize name = sizeof note, value; name <= size;
       name = value + ((note.n_descsz + 3) & ~3U) + sizeof note) {
    memcpy (&note, notes + name - sizeof note, sizeof note);
    value = name + ((note.n_namesz + 3) & ~3U);
    if (note.n_type == NT_GNU_BUILD_ID && value + note.n_descsz <= size &&
        g_str_equal (notes + name, ELF_NOTE_GNU))
      return hw_format_hex ((const guint8 *) notes + value, note.n_descsz);
  }
  return NULL;
}

gboolean
hw_archive_names_kernel (const HwArchive *self)
{
  return self->has_release || g_hash_table_contains (self->build_ids, KERNEL);
}

gboolean
hw_archive_has_our_kernel (const HwArchive *self)
{
  const char *recorded = g_hash_table_lookup (self->build_ids, KERNEL);
  g_autofree char *running = recorded != NULL ? read_running_build_id () : NULL;

  return recorded != NULL ? is_same_build (recorded, running)
                          : self->has_our_host && self->has_our_release;
}

char *
hw_archive_read_kernel_symbols (const HwArchive *self)
{
  const char *build_id = g_hash_table_lookup (self->build_ids, KERNEL);
  g_autofree char *path = build_id != NULL ? find_in_cache (self, build_id, "kallsyms") : NULL;
  char *text = NULL;

  if (path != NULL && g_file_test (path, G_FILE_TEST_IS_REGULAR))
    g_file_get_contents (path, &text, NULL, NULL);
  return text;
}

void
hw_archive_note_missing (HwArchive *self, const char *path)
{
  g_ptr_array_add (self->missing, g_strdup (path));
}

const GPtrArray *
hw_archive_list_missing (const HwArchive *self)
{
  return self->missing;
}
