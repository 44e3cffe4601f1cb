#include "agent/core/hw-go-module.h"

#include "unwind/runtimes/hw-go-table.h"

#define MAX_TABLES 32
#define MAX_SEGMENTS 16
#define MAX_SEARCHED 65536

typedef struct {
  uintptr_t bias;
  HwUnwindView views[MAX_SEGMENTS];
  bool is_writable[MAX_SEGMENTS];
  size_t n_views;
} Layout;

static HwGoTable tables[MAX_TABLES];
static uint32_t n_tables;

static bool
is_readable (const Layout *layout, uintptr_t address, size_t size)
{
  for (size_t i = 0; i < layout->n_views; i++) {
    if (hw_view_holds (&layout->views[i], address, size))
      return true;
  }
  return false;
}

static bool
contains (const Layout *layout, uintptr_t address, size_t size, const char mark[8])
{
  uint64_t wanted, found;

  if (size > MAX_SEARCHED || !is_readable (layout, address, size))
    return false;

  memcpy (&wanted, mark, sizeof wanted);
  for (size_t at = 0; at + sizeof found <= size; at++) {
    memcpy (&found, (const void *) (address + at), sizeof found);
    if (found == wanted)
      return true;
  }
  return false;
}

/* The loader has added the bias to the address of the names. */
static bool
exports_cgo (const Layout *layout, uintptr_t address, size_t size)
{
  const ElfW (Dyn) *entries = (const void *) address;
  uintptr_t names = 0, length = 0;

  for (size_t i = 0; is_readable (layout, address, size) && i < size / sizeof *entries; i++) {
    if (entries[i].d_tag == DT_STRTAB)
      names = entries[i].d_un.d_ptr;
    else if (entries[i].d_tag == DT_STRSZ)
      length = entries[i].d_un.d_val;
  }
  return contains (layout, names, length, "_cgo_top");
}

/* Searching a module's data costs page faults, so a sign must come first: the note with Go's build
 * id or, since that can be left out, one of the runtime's exports. */
static bool
looks_like_go (const Layout *layout, const ElfW (Phdr) * segments, size_t n_segments)
{
  for (size_t i = 0; i < n_segments; i++) {
    uintptr_t start = layout->bias + segments[i].p_vaddr;

    if ((segments[i].p_type == PT_NOTE &&
         contains (layout, start, segments[i].p_filesz, "\4\0\0\0Go\0")) ||
        (segments[i].p_type == PT_DYNAMIC && exports_cgo (layout, start, segments[i].p_filesz)))
      return true;
  }
  return false;
}

const HwGoTable *
hw_go_module_find_table (uintptr_t bias, const ElfW (Phdr) * segments, size_t n_segments)
{
  Layout layout;
  HwGoTable table;
  uint32_t row;

  layout.bias = bias;
  layout.n_views = 0;
  for (size_t i = 0; i < n_segments && layout.n_views < MAX_SEGMENTS; i++) {
    uintptr_t start = bias + segments[i].p_vaddr;

    if (segments[i].p_type != PT_LOAD || (segments[i].p_flags & PF_R) == 0)
      continue;
    layout.is_writable[layout.n_views] = (segments[i].p_flags & PF_W) != 0;
    layout.views[layout.n_views++] =
        (HwUnwindView){ start, start + segments[i].p_filesz, (const uint8_t *) start };
  }
  if (!looks_like_go (&layout, segments, n_segments))
    return NULL;

  for (size_t i = layout.n_views; i-- > 0;) {
    if (layout.is_writable[i] &&
        hw_go_table_find (&table, &layout.views[i], layout.views, layout.n_views,
                          sizeof (uintptr_t), bias) != 0 &&
        (row = __atomic_fetch_add (&n_tables, 1, __ATOMIC_RELAXED)) < MAX_TABLES) {
      tables[row] = table;
      return &tables[row];
    }
  }
  return NULL;
}
