#include "config.h"

#include "engine/formats/perf/hw-perf-kernel.h"

#include "engine/formats/perf/hw-perf-cursor.h"
#include "engine/process/hw-address-tree.h"
#include "engine/process/hw-kernel-symbols.h"

#include <glib/gi18n.h>

/* The name of a symbol follows, whose address is in place of the offset. */
#define KERNEL_PATH "[kernel.kallsyms]"

typedef struct {
  guint64 start, size;
  gboolean is_module;
  char name[];
} Range;

struct _HwPerfKernel {
  HwImport *import;
  HwBuilder *builder;
  const HwArchive *archive;
  GTree *ranges; /* outside the kernel itself, by start */
  guint64 start, size;
  char *anchor;
  guint64 anchor_address;

  gboolean has_looked;
  HwKernelSymbols *symbols; /* or NULL */
  guint64 slide;            /* an address in them, less the recorded one */
};

HwPerfKernel *
hw_perf_kernel_new (HwImport *import, const HwArchive *archive)
{
  HwPerfKernel *self = g_new (HwPerfKernel, 1);

  *self = (HwPerfKernel){ import, hw_import_get_builder (import), archive, hw_address_tree_new () };
  return self;
}

void
hw_perf_kernel_free (HwPerfKernel *self)
{
  g_clear_pointer (&self->symbols, hw_kernel_symbols_free);
  g_tree_unref (self->ranges);
  g_free (self->anchor);
  g_free (self);
}

static void
add_range (HwPerfKernel *self, Range facts, const char *name)
{
  Range *range = g_malloc (sizeof *range + strlen (name) + 1);

  *range = facts;
  memcpy (range->name, name, strlen (name) + 1);
  g_tree_replace (self->ranges, range, range);
}

/* As /proc/kallsyms has it: "[snd_pcm]" for "/lib/modules/…/snd-pcm.ko.xz". */
static char *
name_module (const char *path)
{
  g_autofree char *name = g_path_get_basename (path);

  if (path[0] != '/')
    return g_strdup (path);
  name[strcspn (name, ".")] = '\0';
  return g_strdup_printf ("[%s]", g_strdelimit (name, "-", '_'));
}

void
hw_perf_kernel_add_mapping (HwPerfKernel *self, const HwMappingRecord *record)
{
  const char *path = hw_mapping_record_get_path (record);
  g_autofree char *name = NULL;

  if (!g_str_has_prefix (path, KERNEL_PATH)) {
    add_range (self, (Range){ record->start, record->length, TRUE }, name = name_module (path));
  } else if (self->anchor == NULL) {
    self->start = record->start;
    self->size = record->length;
    self->anchor = g_strdup (path + strlen (KERNEL_PATH));
    self->anchor_address = record->offset;
  }
}

gboolean
hw_perf_kernel_add_symbol (HwPerfKernel *self, const struct perf_event_header *record)
{
  HwPerfCursor body = { (const guint8 *) (record + 1), record->size - sizeof *record };
  guint64 start = hw_perf_cursor_read (&body, 8);
  guint64 size = hw_perf_cursor_read (&body, 4);
  guint64 flags = hw_perf_cursor_read (&body, 4) >> 16;
  g_autofree char *name = hw_perf_cursor_dup_text (&body, body.left);

  if ((flags & PERF_RECORD_KSYMBOL_FLAGS_UNREGISTER) != 0)
    g_tree_remove (self->ranges, &start);
  else
    add_range (self, (Range){ start, size, FALSE }, name);
  return !body.failed;
}

/* Takes @symbols, which may be NULL. They replace any that have moved. */
static void
consider (HwPerfKernel *self, HwKernelSymbols *symbols)
{
  guint64 address = symbols != NULL ? hw_kernel_symbols_find_address (symbols, self->anchor) : 0;

  if (address != 0) {
    HwKernelSymbols *previous = self->symbols;

    self->symbols = symbols;
    self->slide = address - self->anchor_address;
    symbols = previous;
  }
  g_clear_pointer (&symbols, hw_kernel_symbols_free);
}

static void
find_symbols (HwPerfKernel *self)
{
  char *text;

  self->has_looked = TRUE;
  if (self->anchor_address != 0 && hw_archive_has_our_kernel (self->archive))
    consider (self, hw_kernel_symbols_new (self->builder, NULL));
  if (self->anchor_address != 0 && (self->symbols == NULL || self->slide != 0) &&
      (text = hw_archive_read_kernel_symbols (self->archive)) != NULL)
    consider (self, hw_kernel_symbols_new (self->builder, text));

  if (self->symbols == NULL && !hw_archive_names_kernel (self->archive))
    hw_import_warn (
        self->import,
        _ ("The kernel’s functions are shown as [kernel], because the file lacks the part that says which kernel it was recorded under."));
  else if (self->symbols == NULL)
    hw_import_warn (
        self->import,
        _ ("The kernel’s functions are shown as [kernel], because the symbols of the recorded kernel are hidden or are not here. Open the file as the user and on the machine that recorded it, or bring them along with “perf archive”."));
}

static const Range *
find_range (HwPerfKernel *self, guint64 address)
{
  const Range *range = hw_address_tree_find_below (self->ranges, address);

  return range != NULL && address - range->start < range->size ? range : NULL;
}

guint32
hw_perf_kernel_get_frame (HwPerfKernel *self, guint64 address)
{
  const Range *range = find_range (self, address);
  gboolean is_in_kernel = range == NULL && address - self->start < self->size;

  if (range != NULL && !range->is_module)
    return hw_kernel_intern_frame (self->builder, range->name, HW_NAME_KERNEL);

  if (!self->has_looked)
    find_symbols (self);
  if (self->symbols != NULL && (is_in_kernel || self->slide == 0))
    return hw_kernel_symbols_get_frame (self->symbols, address + self->slide);
  return range != NULL ? hw_kernel_intern_frame (self->builder, range->name, range->name)
                       : hw_kernel_intern_frame (self->builder, HW_NAME_KERNEL, HW_NAME_KERNEL);
}
