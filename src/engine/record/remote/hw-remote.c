#include "config.h"

#include "engine/record/remote/hw-remote.h"

#include "engine/record/remote/hw-perf-map.h"
#include "engine/record/remote/hw-process-facts.h"
#include "engine/symbols/common/hw-image.h"

#include <glib/gi18n.h>
#include <sys/uio.h>

typedef enum {
  UNOPENED,
  MODULE,
  OTHER_CODE,
} RegionKind;

typedef struct {
  HwMapping mapping;
  RegionKind kind;
  HwUnwindModule module;
} Region;

struct _HwRemote {
  HwRecording *recording;
  HwRemoteFiles *files;
  GHashTable *spaces; /* by pid */
  GStringChunk *paths;
  HwUnwindCache *cache;
  HwFrameWord *frames;
  guint n_doubts;
};

struct _HwSpace {
  HwRemote *remote;
  guint32 pid;
  GArray *regions; /* oldest first */
  HwPerfMap *perf_map;
  guint n_doubts;  /* the HwRemote's, when the regions were last whole */
  gboolean unseen; /* what it had mapped before the recording could not be read */
};

static void
free_space (gpointer data)
{
  HwSpace *self = data;

  g_clear_pointer (&self->perf_map, hw_perf_map_free);
  g_array_unref (self->regions);
  g_free (self);
}

HwRemote *
hw_remote_new (HwRecording *recording)
{
  HwRemote *self = g_new0 (HwRemote, 1);

  self->recording = recording;
  self->files = hw_remote_files_new (recording->symbolizer);
  self->spaces = g_hash_table_new_full (NULL, NULL, NULL, free_space);
  self->paths = g_string_chunk_new (4096);
  self->cache = g_malloc0 (hw_unwind_cache_size ());
  self->frames = g_new (HwFrameWord, recording->options->depth);
  return self;
}

void
hw_remote_free (HwRemote *self)
{
  g_hash_table_unref (self->spaces);
  hw_remote_files_free (self->files);
  g_string_chunk_free (self->paths);
  g_free (self->cache);
  g_free (self->frames);
  g_free (self);
}

static HwSpace *
add_space (HwRemote *self, guint32 pid, const HwSpace *parent)
{
  HwSpace *space = g_new0 (HwSpace, 1);

  space->remote = self;
  space->pid = pid;
  space->n_doubts = parent != NULL ? parent->n_doubts : self->n_doubts;
  space->unseen = parent != NULL && parent->unseen;
  space->regions =
      parent != NULL ? g_array_copy (parent->regions) : g_array_new (FALSE, FALSE, sizeof (Region));
  g_hash_table_insert (self->spaces, GUINT_TO_POINTER (pid), space);
  return space;
}

HwSpace *
hw_remote_get_space (HwRemote *self, guint32 pid)
{
  HwSpace *space = g_hash_table_lookup (self->spaces, GUINT_TO_POINTER (pid));

  if (space == NULL) {
    space = add_space (self, pid, NULL);
    hw_space_reload (space);
  }
  return space;
}

void
hw_remote_reset_space (HwRemote *self, guint32 pid, guint32 parent)
{
  add_space (self, pid, parent != 0 ? hw_remote_get_space (self, parent) : NULL);
}

void
hw_remote_forget_space (HwRemote *self, guint32 pid)
{
  g_hash_table_remove (self->spaces, GUINT_TO_POINTER (pid));
}

void
hw_remote_doubt_spaces (HwRemote *self)
{
  self->n_doubts++;
}

void
hw_space_add_mapping (HwSpace *self, const HwMapping *mapping)
{
  g_autofree char *path = g_strdup (mapping->path);
  Region region = { *mapping };

  hw_process_strip_deleted (path);
  region.mapping.path = g_string_chunk_insert_const (self->remote->paths, path);

  for (guint i = self->regions->len; i-- > 0;) {
    const HwMapping *old = &g_array_index (self->regions, Region, i).mapping;

    if (old->start >= mapping->start && old->end <= mapping->end)
      g_array_remove_index (self->regions, i);
  }
  g_array_append_val (self->regions, region);
}

/* A line is "START-END PERMISSIONS OFFSET DEVICE INODE PATH". */
static void
add_line (HwSpace *self, const char *line)
{
  g_auto (GStrv) fields = g_strsplit (line, " ", 6);
  g_autoptr (GString) path = NULL;
  HwMapping mapping;
  char *end;

  if (g_strv_length (fields) < 6 || strchr (fields[1], 'x') == NULL)
    return;

  mapping.start = g_ascii_strtoull (fields[0], &end, 16);
  mapping.end = g_ascii_strtoull (end + (*end == '-'), NULL, 16);
  mapping.offset = g_ascii_strtoull (fields[2], NULL, 16);
  mapping.inode = g_ascii_strtoull (fields[4], NULL, 10);
  path = g_string_new (g_strchug (fields[5]));
  g_string_replace (path, "\\012", "\n", 0);
  mapping.path = path->str;
  hw_space_add_mapping (self, &mapping);
}

void
hw_space_set_maps (HwSpace *self, const char *maps)
{
  g_autofree char *lines = g_strdup (maps);
  char *rest = lines;

  /* A process that has gone keeps what was known of it. */
  if (maps != NULL && *maps != '\0')
    g_array_set_size (self->regions, 0);
  while (rest != NULL)
    add_line (self, strsep (&rest, "\n"));
}

void
hw_space_reload (HwSpace *self)
{
  g_autofree char *maps = hw_process_read_maps (self->pid);

  self->n_doubts = self->remote->n_doubts;
  self->unseen |= maps == NULL && self->regions->len == 0;
  hw_space_set_maps (self, maps);
}

static Region *
find_region (HwSpace *self, guint64 address)
{
  for (guint i = self->regions->len; i-- > 0;) {
    Region *region = &g_array_index (self->regions, Region, i);

    if (address < region->mapping.start || address >= region->mapping.end)
      continue;
    if (region->kind == UNOPENED)
      region->kind = hw_remote_files_describe (self->remote->files, self->pid, &region->mapping,
                                               &region->module)
                         ? MODULE
                         : OTHER_CODE;
    return region;
  }
  return NULL;
}

gboolean
hw_space_has_code (HwSpace *self, guint64 address)
{
  if (find_region (self, address) == NULL && self->n_doubts != self->remote->n_doubts)
    hw_space_reload (self);
  return find_region (self, address) != NULL;
}

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  const Region *region = find_region (data, pc);

  return region != NULL && region->kind == MODULE ? &region->module : NULL;
}

/* Only code: any other memory has moved on since the stack was copied. */
static bool
read_code (void *data, uint64_t address, void *bytes, size_t size)
{
  HwSpace *self = data;
  const Region *region = find_region (self, address);
  struct iovec here = { bytes, size };
  struct iovec there = { (void *) (uintptr_t) address, size };

  if (region == NULL || size > region->mapping.end - address)
    return false;
  if (region->kind == MODULE)
    return hw_remote_files_read (self->remote->files, region->module.id,
                                 address - region->mapping.start + region->mapping.offset, bytes,
                                 size);
  return process_vm_readv ((pid_t) self->pid, &here, 1, &there, 1, 0) == (ssize_t) size;
}

/* A 64-bit process has at least its vDSO higher up. */
static gboolean
is_32_bit (HwSpace *self)
{
  for (guint i = self->regions->len; i-- > 0;) {
    if (g_array_index (self->regions, Region, i).mapping.start > G_MAXUINT32)
      return FALSE;
  }
  return self->regions->len > 0;
}

HwUnwindTarget
hw_space_get_target (HwSpace *self)
{
  return (HwUnwindTarget){
    .read = read_code,
    .find_module = find_module,
    .data = self,
    .arch = hw_arch_for_width (is_32_bit (self)),
  };
}

static const Region *
find_region_of_word (HwSpace *self, HwFrameWord word)
{
  guint32 id = hw_frame_word_module (word);

  for (guint i = self->regions->len; i-- > 0;) {
    const Region *region = &g_array_index (self->regions, Region, i);

    if (id != 0 ? region->kind == MODULE && region->module.id == id
                : word >= region->mapping.start && word < region->mapping.end)
      return region;
  }
  return NULL;
}

const char *
hw_space_find_path (HwSpace *self, HwFrameWord word)
{
  const Region *region = find_region_of_word (self, word);

  return region != NULL ? region->mapping.path : NULL;
}

guint64
hw_space_find_address (HwSpace *self, HwFrameWord word)
{
  const Region *region = hw_frame_word_module (word) != 0 ? find_region_of_word (self, word) : NULL;

  return hw_frame_word_offset (word) + (region != NULL ? region->module.bias : 0);
}

HwElf *
hw_space_get_file (HwSpace *self, const HwUnwindModule *module)
{
  return hw_remote_files_get_elf (self->remote->files, module->id);
}

guint32
hw_space_intern_frame (HwSpace *self, HwFrameWord word)
{
  HwRecording *recording = self->remote->recording;
  guint32 id = hw_frame_word_module (word);
  guint64 offset = hw_frame_word_offset (word);
  guint32 frame;

  if (id != 0)
    return hw_symbolizer_get_frame (recording->symbolizer,
                                    hw_remote_files_get_row (self->remote->files, id), offset);

  if (self->perf_map == NULL)
    self->perf_map = hw_perf_map_new (recording->builder, self->pid);
  frame = hw_perf_map_find (self->perf_map, offset);
  return frame != HW_NONE ? frame
                          : hw_symbolizer_get_frame (recording->symbolizer, HW_NONE, offset);
}

static size_t
walk (HwSpace *self, const HwStackCopy *copy, gboolean *truncated)
{
  HwUnwindTarget target = hw_space_get_target (self);
  HwRemote *remote = self->remote;
  bool complete = false;
  size_t n_frames;

  target.arch = copy->arch;
  target.stack = copy->stack;
  hw_image_guard_begin ();
  n_frames = hw_unwind_walk (remote->cache, &target, &copy->registers, remote->frames,
                             remote->recording->options->depth, &complete);
  *truncated = !hw_image_guard_end () || !complete || n_frames == 0;
  return n_frames;
}

/* One frame for all such code, where bare addresses would make thousands that say nothing. */
static guint32
intern_unseen (HwRecording *recording, guint32 parent)
{
  const HwStack *marker =
      hw_builder_get (recording->builder, HW_TABLE_STACKS,
                      hw_recording_intern_marker (recording, HW_NAME_NO_ACCESS));
  guint32 frame = marker->frame;

  hw_recording_say (
      recording, HW_MESSAGE_WARNING, "%s",
      _ ("Time under [no access] is in processes that Hotwick could not look into: another user’s, or ones that had just exited. To name their functions, run “sudo hotwick-cli record --all”."));
  return hw_builder_intern_stack (recording->builder, parent, frame);
}

guint32
hw_space_intern_stack (HwSpace *self, const HwStackCopy *copy, gboolean *truncated)
{
  HwRemote *remote = self->remote;
  HwRecording *recording = remote->recording;
  size_t n_frames = walk (self, copy, truncated);
  guint32 row;

  if (*truncated && self->n_doubts != remote->n_doubts) {
    hw_space_reload (self);
    n_frames = walk (self, copy, truncated);
  }

  row = *truncated ? hw_recording_intern_marker (recording, HW_NAME_TRUNCATED) : HW_NONE;
  if (self->unseen && n_frames == 1 && hw_frame_word_module (remote->frames[0]) == 0)
    return intern_unseen (recording, row);
  while (n_frames > 0)
    row = hw_symbolizer_extend_stack (recording->symbolizer, row,
                                      hw_space_intern_frame (self, remote->frames[--n_frames]));
  return row;
}
