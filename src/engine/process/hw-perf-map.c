#include "engine/process/hw-perf-map.h"

#include "engine/linux/hw-procfs.h"
#include "engine/process/hw-address-tree.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define REREAD_INTERVAL_US 10000
#define MAX_LINE 4096

typedef struct {
  guint64 start;
  guint64 size;
  guint32 frame; /* HW_NONE until it is needed */
  char name[];
} Entry;

struct _HwPerfMap {
  HwBuilder *builder;
  int folder; /* its /tmp, which stays in reach when it has gone */
  char *name;
  uid_t owner;
  gboolean is_archived;
  time_t since;
  FILE *file;
  GTree *entries;
  gint64 next_read;
};

HwPerfMap *
hw_perf_map_new (HwBuilder *builder, guint32 pid)
{
  g_autofree char *process_path = g_strdup_printf ("/proc/%u", pid);
  g_autofree char *folder = g_strconcat (process_path, "/root/tmp", NULL);
  HwPerfMap *self = g_new0 (HwPerfMap, 1);
  gint64 start = hw_procfs_get_start (pid);
  struct stat process;

  self->builder = builder;
  self->folder = open (folder, O_PATH | O_CLOEXEC);
  self->name = g_strdup_printf ("perf-%u.map", hw_procfs_get_own_pid (pid));
  self->owner = stat (process_path, &process) == 0 ? process.st_uid : geteuid ();
  self->since =
      (start > 0 ? start : hw_builder_get_info (builder)->started_at) / G_USEC_PER_SEC - 1;
  if (self->folder < 0 && errno == ENOENT)
    self->folder = open ("/tmp", O_PATH | O_CLOEXEC);
  self->entries = hw_address_tree_new ();
  return self;
}

HwPerfMap *
hw_perf_map_new_archived (HwBuilder *builder, guint32 pid, uid_t owner)
{
  HwPerfMap *self = g_new (HwPerfMap, 1);

  *self = (HwPerfMap){
    .builder = builder,
    .folder = open ("/tmp", O_PATH | O_CLOEXEC),
    .name = g_strdup_printf ("perf-%u.map", pid),
    .owner = owner,
    .is_archived = TRUE,
    .entries = hw_address_tree_new (),
    .next_read = G_MAXINT64,
  };
  hw_perf_map_read (self);
  g_clear_pointer (&self->file, fclose);
  if (self->folder >= 0)
    close (g_steal_fd (&self->folder));
  return self;
}

void
hw_perf_map_free (HwPerfMap *self)
{
  g_clear_pointer (&self->file, fclose);
  g_tree_unref (self->entries);
  if (self->folder >= 0)
    close (self->folder);
  g_free (self->name);
  g_free (self);
}

/* Anybody can put a file in /tmp, so it has to belong to the process's own user. And an earlier
 * process with the same id may have left one. */
static FILE *
open_map (HwPerfMap *self)
{
  int fd = openat (self->folder, self->name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
  struct stat map;

  if (fd < 0)
    return NULL;
  if (fstat (fd, &map) == 0 && S_ISREG (map.st_mode) && map.st_mtime >= self->since &&
      (map.st_uid == self->owner ||
       (self->is_archived && (map.st_uid == 0 || map.st_uid == geteuid ()))))
    return fdopen (fd, "r");
  close (fd);
  return NULL;
}

/* Code that has been collected leaves its room to other code. */
static void
remove_inside (HwPerfMap *self, guint64 start, guint64 size)
{
  GTreeNode *node;

  while ((node = g_tree_upper_bound (self->entries, &start)) != NULL &&
         ((const Entry *) g_tree_node_value (node))->start - start < size)
    g_tree_remove (self->entries, g_tree_node_key (node));
}

/* A line is "START SIZE NAME", with the numbers in hexadecimal. A later one wins. */
static void
add_line (HwPerfMap *self, char *line)
{
  guint64 start = g_ascii_strtoull (line, &line, 16);
  guint64 size = g_ascii_strtoull (line, &line, 16);
  const char *name = g_strstrip (line);
  Entry *entry;

  if (size == 0 || *name == '\0')
    return;

  entry = g_malloc (sizeof *entry + strlen (name) + 1);
  *entry = (Entry){ start, size, HW_NONE };
  memcpy (entry->name, name, strlen (name) + 1);
  remove_inside (self, start, size);
  g_tree_replace (self->entries, entry, entry);
}

void
hw_perf_map_read (HwPerfMap *self)
{
  char line[MAX_LINE];

  if (self->file == NULL && (self->file = open_map (self)) == NULL)
    return;

  clearerr (self->file);
  for (long start = ftell (self->file); fgets (line, sizeof line, self->file) != NULL;
       start = ftell (self->file)) {
    /* The last line may be half written. */
    if (feof (self->file)) {
      fseek (self->file, start, SEEK_SET);
      return;
    }
    add_line (self, line);
  }
}

guint32
hw_perf_map_find (HwPerfMap *self, guint64 address)
{
  gint64 now = g_get_monotonic_time ();
  Entry *entry;
  guint32 module;

  if (now >= self->next_read) {
    hw_perf_map_read (self);
    self->next_read = now + REREAD_INTERVAL_US;
  }

  entry = hw_address_tree_find_below (self->entries, address);
  if (entry == NULL || address - entry->start >= entry->size)
    return HW_NONE;
  if (entry->frame != HW_NONE)
    return entry->frame;

  module = hw_builder_intern_module (
      self->builder, &(HwModule){ .name = hw_builder_intern_string (self->builder, "[jit]", -1),
                                  .kind = HW_CODE_MANAGED,
                                  .symbols = HW_SYMBOLS_NAMES });
  entry->frame =
      hw_builder_intern_named_frame (self->builder, entry->name, -1, module, HW_CODE_MANAGED);
  return entry->frame;
}
