#include "engine/process/hw-code-map.h"

#include "engine/base/hw-compare.h"

#include <stdlib.h>
#include <string.h>

#define PAGE_BITS 12
#define MAX_CODE_SIZE (16 * 1024 * 1024)

/* The code that touches one page. A program may replace it millions of times, so the past is apart.
 */
typedef struct {
  guint64 number;
  GPtrArray *present;
  GPtrArray *past; /* in the order of their replacement */
} Page;

struct _HwCodeMap {
  GHashTable *pages;
  GPtrArray *codes; /* owns them */
};

static void
free_page (gpointer data)
{
  Page *page = data;

  g_ptr_array_unref (page->present);
  g_ptr_array_unref (page->past);
  g_free (page);
}

HwCodeMap *
hw_code_map_new (void)
{
  HwCodeMap *self = g_new (HwCodeMap, 1);

  self->pages = g_hash_table_new_full (g_int64_hash, g_int64_equal, NULL, free_page);
  self->codes = g_ptr_array_new_with_free_func (g_free);
  return self;
}

void
hw_code_map_free (HwCodeMap *self)
{
  g_hash_table_unref (self->pages);
  g_ptr_array_unref (self->codes);
  g_free (self);
}

static void
add_to_page (HwCodeMap *self, guint64 number, HwCode *code)
{
  Page *page = g_hash_table_lookup (self->pages, &number);

  if (page == NULL) {
    page = g_new (Page, 1);
    *page = (Page){ number, g_ptr_array_new (), g_ptr_array_new () };
    g_hash_table_add (self->pages, page);
  }

  for (guint i = page->present->len; i-- > 0;) {
    HwCode *old = page->present->pdata[i];

    if (hw_code_holds (old, code->start) || hw_code_holds (code, old->start)) {
      old->until = MIN (old->until, code->since);
      g_ptr_array_add (page->past, g_ptr_array_steal_index_fast (page->present, i));
    }
  }
  g_ptr_array_add (page->present, code);
}

/* Of several entries at one place, the code belongs to the last statement. */
static int
compare_entries (const void *first, const void *second)
{
  const HwIlMapEntry *a = first, *b = second;

  if (a->native_offset != b->native_offset)
    return HW_COMPARE (a->native_offset, b->native_offset);
  return HW_COMPARE (a->il_offset, b->il_offset);
}

const HwCode *
hw_code_map_add (HwCodeMap *self, const HwCodeRecord *record, gint64 time)
{
  guint32 n_entries = (record->record.size - sizeof *record) / sizeof (HwIlMapEntry);
  guint64 last = record->start + record->size - 1;
  HwCode *code;

  if (record->size == 0 || record->size > MAX_CODE_SIZE || last < record->start)
    return NULL;

  code = g_malloc (sizeof *code + n_entries * sizeof (HwIlMapEntry));
  *code = (HwCode){ record->start, record->size, record->method, time, G_MAXINT64 };
  /* Code that stands for no statement, such as an epilogue, counts towards the one before. */
  for (guint32 i = 0; i < n_entries; i++) {
    if (record->map[i].il_offset >= 0)
      code->entries[code->n_entries++] = record->map[i];
  }
  qsort (code->entries, code->n_entries, sizeof (HwIlMapEntry), compare_entries);

  g_ptr_array_add (self->codes, code);
  for (guint64 page = code->start >> PAGE_BITS; page <= last >> PAGE_BITS; page++)
    add_to_page (self, page, code);
  return code;
}

const HwCode *
hw_code_map_find (HwCodeMap *self, guint64 address, gint64 time)
{
  guint64 number = address >> PAGE_BITS;
  const Page *page = g_hash_table_lookup (self->pages, &number);
  const HwCode *found = NULL;

  if (page == NULL)
    return NULL;

  for (guint i = 0; i < page->present->len && found == NULL; i++) {
    if (hw_code_holds (page->present->pdata[i], address))
      found = page->present->pdata[i];
  }
  for (guint i = page->past->len; i-- > 0 && (found == NULL || found->since > time);) {
    if (hw_code_holds (page->past->pdata[i], address))
      found = page->past->pdata[i];
  }
  return found != NULL && time < found->until ? found : NULL;
}

HwIlRange
hw_code_get_il_range (const HwCode *self, guint64 address)
{
  HwIlRange range = { HW_NO_IL_OFFSET, 0 };
  guint32 low = 0, high = self->n_entries;

  while (low < high) {
    guint32 middle = low + (high - low) / 2;

    if (self->entries[middle].native_offset <= address - self->start)
      low = middle + 1;
    else
      high = middle;
  }
  if (low == 0)
    return range;

  range = (HwIlRange){ self->entries[low - 1].il_offset, G_MAXUINT32 };
  for (guint32 i = 0; i < self->n_entries; i++) {
    if (self->entries[i].il_offset > range.offset)
      range.end = MIN (range.end, (guint32) self->entries[i].il_offset);
  }
  return range;
}
