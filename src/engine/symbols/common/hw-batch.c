#include "engine/symbols/common/hw-batch.h"

#include "engine/base/hw-compare.h"

#define TEXT_BLOCK_SIZE 4096

static int
compare_requests (gconstpointer a, gconstpointer b)
{
  const HwSymbolRequest *first = a, *second = b;

  return HW_COMPARE (first->offset, second->offset);
}

void
hw_batch_init (HwBatch *self, GArray *requests)
{
  *self = (HwBatch){
    .requests = requests,
    .places = g_array_new (FALSE, FALSE, sizeof (HwPlace)),
    .text = g_string_chunk_new (TEXT_BLOCK_SIZE),
  };
  g_array_sort (requests, compare_requests);
  hw_batch_drop_answers (self);
}

void
hw_batch_clear (HwBatch *self)
{
  g_array_unref (self->requests);
  g_array_unref (self->places);
  g_string_chunk_free (self->text);
  g_free (self->warning);
}

static void
keep (HwBatch *self, const char **text)
{
  if (*text != NULL)
    *text = g_string_chunk_insert_const (self->text, *text);
}

void
hw_batch_add_place (HwBatch *self, HwSymbolRequest *request, const HwPlace *place)
{
  HwPlace copy = *place;

  keep (self, &copy.name);
  keep (self, &copy.signature);
  keep (self, &copy.parameters);
  keep (self, &copy.lambda);
  keep (self, &copy.declared_in.path);
  keep (self, &copy.declared_in.digest);
  keep (self, &copy.file.path);
  keep (self, &copy.file.digest);
  g_array_append_val (self->places, copy);
  request->n_places++;
}

void
hw_batch_drop_answers (HwBatch *self)
{
  g_array_set_size (self->places, 0);
  for (guint i = 0; i < self->requests->len; i++)
    g_array_index (self->requests, HwSymbolRequest, i).n_places = 0;
}

char *
hw_format_address_name (const char *module_name, guint64 offset)
{
  return g_strdup_printf ("%s+0x%" G_GINT64_MODIFIER "x", module_name, offset);
}
