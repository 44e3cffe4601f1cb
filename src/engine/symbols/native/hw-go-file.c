#include "engine/symbols/native/hw-go-file.h"

#include "unwind/hw-frame.h"

#define MAX_SEGMENTS 16
/* Of runtime.moduledata. Go 1.18 has the functions' data in this word, and later versions further
 * on. */
#define FIRST_DATA_WORD 38

typedef struct {
  HwUnwindView views[MAX_SEGMENTS];
  gboolean is_writable[MAX_SEGMENTS];
  gsize length;
  unsigned word_size;
} Segments;

gboolean
hw_elf_is_go (HwElf *elf)
{
  HwSection section;

  return hw_elf_find_section (elf, ".go.buildinfo", &section) ||
         hw_elf_find_section (elf, ".gopclntab", &section);
}

gboolean
hw_elf_is_go_with_c (HwElf *elf)
{
  HwSection section;

  return hw_elf_is_go (elf) && hw_elf_find_section (elf, ".eh_frame", &section);
}

static void
list_segments (HwElf *elf, Segments *self)
{
  const HwImage *image = elf->image;
  GElf_Phdr segment;

  self->length = 0;
  self->word_size = elf->header.e_ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
  for (int i = 0; i < elf->header.e_phnum && self->length < MAX_SEGMENTS &&
                  gelf_getphdr (elf->elf, i, &segment) != NULL;
       i++) {
    if (segment.p_type != PT_LOAD || segment.p_offset > image->size ||
        segment.p_filesz > image->size - segment.p_offset ||
        !hw_can_be_code (segment.p_vaddr | 4096))
      continue;
    self->is_writable[self->length] = (segment.p_flags & PF_W) != 0;
    self->views[self->length++] = (HwUnwindView){
      segment.p_vaddr,
      segment.p_vaddr + segment.p_filesz,
      image->data + segment.p_offset,
    };
  }
}

static gboolean
search (HwGoFile *self, const Segments *segments, const HwUnwindView *data)
{
  guint64 record = hw_go_table_find (&self->table, data, segments->views, segments->length,
                                     segments->word_size, 0);
  HwViewCursor cursor =
      hw_view_cursor (data, record + (guint64) FIRST_DATA_WORD * segments->word_size);

  for (gsize i = 0; record != 0 && i < HW_GO_N_DATA_PLACES; i++) {
    guint64 address = hw_view_cursor_unsigned (&cursor, segments->word_size);

    for (const HwUnwindView *in = segments->views; in < segments->views + segments->length; in++) {
      if (hw_view_holds (in, address, 1))
        self->data_places[i] = (HwUnwindView){ 0, in->end - address, hw_view_at (in, address) };
    }
  }
  return record != 0;
}

/* lld leaves the pointers of a position-independent file empty. */
static gboolean
search_relocated (HwGoFile *self, HwElf *elf, const Segments *segments, const HwUnwindView *data)
{
  HwSection section;
  Elf_Data *entries =
      hw_elf_find_section (elf, ".rela.dyn", &section) ? hw_section_get_data (&section) : NULL;
  g_autofree guint8 *copy = NULL;
  GElf_Rela entry;

  if (entries == NULL || data->end == data->start)
    return FALSE;

  copy = g_memdup2 (data->bytes, data->end - data->start);
  for (int i = 0; gelf_getrela (entries, i, &entry) != NULL; i++) {
    if (GELF_R_TYPE (entry.r_info) == R_X86_64_RELATIVE &&
        hw_view_holds (data, entry.r_offset, sizeof entry.r_addend))
      memcpy (copy + (entry.r_offset - data->start), &entry.r_addend, sizeof entry.r_addend);
  }
  return search (self, segments, &(HwUnwindView){ data->start, data->end, copy });
}

HwGoFile *
hw_go_file_new (HwElf *elf)
{
  g_autofree HwGoFile *self = NULL;
  Segments segments;

  if (elf->header.e_shnum != 0 && !hw_elf_is_go (elf))
    return NULL;

  self = g_new0 (HwGoFile, 1);
  list_segments (elf, &segments);
  for (gsize i = segments.length; i-- > 0;) {
    if (segments.is_writable[i] && (search (self, &segments, &segments.views[i]) ||
                                    search_relocated (self, elf, &segments, &segments.views[i])))
      return g_steal_pointer (&self);
  }
  return NULL;
}
