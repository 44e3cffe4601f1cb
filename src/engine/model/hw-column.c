#include "engine/model/hw-column.h"

#include <string.h>

#define FIRST_CAPACITY 16
#define MAX_ROWS (G_MAXUINT32 - 1)

static void
move_rows (HwColumn *self, guint32 capacity)
{
  if (self->block == NULL) {
    self->rows = g_realloc_n (self->rows, capacity, self->row_size);
  } else {
    guint8 *rows = g_malloc_n (capacity, self->row_size);

    memcpy (rows, self->rows, self->length * self->row_size);
    g_clear_pointer (&self->block, g_bytes_unref);
    self->rows = rows;
    self->n_shared = 0;
  }
  self->capacity = capacity;
}

void
hw_column_init (HwColumn *self, gsize row_size)
{
  *self = (HwColumn){ .row_size = row_size };
  move_rows (self, FIRST_CAPACITY);
}

void
hw_column_clear (HwColumn *self)
{
  if (self->block != NULL)
    g_bytes_unref (self->block);
  else
    g_free (self->rows);
  *self = (HwColumn){ 0 };
}

void
hw_column_reserve (HwColumn *self, guint32 n_rows)
{
  guint64 needed = (guint64) self->length + n_rows;

  if (needed > MAX_ROWS)
    g_error ("A profile's table cannot hold more than %u rows", MAX_ROWS);
  if (needed > self->capacity)
    move_rows (self, CLAMP ((guint64) self->capacity * 2, needed, MAX_ROWS));
}

gpointer
hw_column_edit (HwColumn *self, guint32 row)
{
  g_assert (row < self->length);

  if (row < self->n_shared)
    move_rows (self, self->capacity);
  return self->rows + row * self->row_size;
}

gconstpointer
hw_column_share (HwColumn *self, GPtrArray *blocks)
{
  if (self->block == NULL)
    self->block = g_bytes_new_take (self->rows, self->capacity * self->row_size);
  self->n_shared = self->length;
  g_ptr_array_add (blocks, g_bytes_ref (self->block));
  return self->rows;
}
