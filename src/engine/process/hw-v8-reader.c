#include "engine/process/hw-v8-reader.h"

#include "unwind/runtimes/hw-v8-hook.h"

#include <sys/uio.h>

/* V8 alone has more code than this, so the symbols of most files need not be searched. */
#define LEAST_CODE_SIZE (8 << 20)
#define BLOCK_SIZE 1024
#define N_BLOCKS 256

typedef struct {
  guint64 address;
  guint64 walk; /* in which it was read */
  guint8 bytes[BLOCK_SIZE];
} Block;

struct _HwV8Reader {
  guint32 pid;
  HwJsPlaces *places;
  GHashTable *searched; /* the ids of modules */

  HwV8Layout layout;
  HwV8Hook hook;
  Block *blocks; /* NULL until V8 is found */
  guint64 walk;
};

HwV8Reader *
hw_v8_reader_new (guint32 pid, HwJsPlaces *places)
{
  HwV8Reader *self = g_new (HwV8Reader, 1);

  *self = (HwV8Reader){ pid, places, g_hash_table_new (NULL, NULL) };
  return self;
}

void
hw_v8_reader_free (HwV8Reader *self)
{
  g_free (self->hook.heap.memo);
  g_hash_table_unref (self->searched);
  g_free (self->blocks);
  g_free (self);
}

static bool
read_directly (HwV8Reader *self, guint64 address, void *bytes, gsize size)
{
  struct iovec here = { bytes, size };
  struct iovec there = { (void *) (uintptr_t) address, size };

  return process_vm_readv ((pid_t) self->pid, &here, 1, &there, 1, 0) == (ssize_t) size;
}

static bool
read_memory (void *data, uint64_t address, void *bytes, size_t size)
{
  HwV8Reader *self = data;
  guint64 offset = address % BLOCK_SIZE;
  Block *block = &self->blocks[address / BLOCK_SIZE % N_BLOCKS];

  if (offset + size > BLOCK_SIZE)
    return read_directly (self, address, bytes, size);

  if (block->walk != self->walk || block->address != address - offset) {
    block->address = address - offset;
    block->walk = read_directly (self, block->address, block->bytes, BLOCK_SIZE) ? self->walk : 0;
  }
  memcpy (bytes, block->bytes + offset, size);
  return block->walk == self->walk;
}

static uint32_t
announce (void *data, const HwJsPlace *place, const char *name, const char *path)
{
  return hw_js_places_add (((HwV8Reader *) data)->places, place, name, path);
}

/* The values come from the process, which also shows whether it may be read. */
static gboolean
read_layout (HwV8Reader *self, HwElf *file, guint64 bias)
{
#define ROW(member, symbol) { #symbol, offsetof (HwV8Layout, member) },
  static const struct {
    const char *name;
    gsize offset;
  } rows[] = { HW_V8_SYMBOLS (ROW) };
  HwSection section;
  Elf_Data *data = NULL;
  GElf_Sym symbol;

  self->layout = (HwV8Layout){ 0 };
  if (file != NULL && hw_elf_find_section (file, ".dynsym", &section))
    data = hw_section_get_data (&section);

  for (int i = 0; data != NULL && gelf_getsym (data, i, &symbol) != NULL; i++) {
    const char *name = symbol.st_size == sizeof (int32_t)
                           ? elf_strptr (file->elf, section.header.sh_link, symbol.st_name)
                           : NULL;

    for (gsize j = 0; name != NULL && j < G_N_ELEMENTS (rows); j++) {
      if (g_str_equal (name, rows[j].name))
        read_directly (self, bias + symbol.st_value, (char *) &self->layout + rows[j].offset,
                       sizeof (int32_t));
    }
  }
  return hw_v8_layout_complete (&self->layout);
}

static void
search (HwV8Reader *self, HwAddressSpace *space)
{
  g_autoptr (GPtrArray) modules = hw_address_space_take_new_modules (space, LEAST_CODE_SIZE);

  for (guint i = 0; modules != NULL && i < modules->len; i++) {
    const HwUnwindModule *module = modules->pdata[i];

    if (g_hash_table_add (self->searched, GUINT_TO_POINTER (module->id)) &&
        read_layout (self, hw_address_space_get_file (space, module), module->bias)) {
      self->blocks = g_new0 (Block, N_BLOCKS);
      self->hook = (HwV8Hook){
        .hook.leave = hw_v8_hook_leave,
        .heap = { &self->layout, read_memory, self, g_new0 (uint64_t, HW_V8_MEMO_SIZE) },
        .announce = announce,
      };
      return;
    }
  }
}

const HwUnwindHook *
hw_v8_reader_begin (HwV8Reader *self, HwAddressSpace *space, gboolean is_late)
{
  if (self->blocks == NULL && self->pid != 0)
    search (self, space);
  self->walk++;
  self->hook.is_late = is_late;
  return self->blocks != NULL ? &self->hook.hook : NULL;
}
