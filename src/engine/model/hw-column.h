/* A growing array that snapshots share without copying. Private to the model.
 *
 * Appending never touches a row that a snapshot can see. Editing such a row copies the array. */
#pragma once

#include <glib.h>

typedef struct {
  guint8 *rows;
  GBytes *block; /* owns the rows while a snapshot may see them; NULL until then */
  gsize row_size;
  guint32 length;
  guint32 capacity;
  guint32 n_shared;
} HwColumn;

void hw_column_init (HwColumn *self, gsize row_size);
void hw_column_clear (HwColumn *self);

/* Makes room for @n_rows more rows. */
void hw_column_reserve (HwColumn *self, guint32 n_rows);
/* The returned pointers last until the column next changes. */
gpointer hw_column_edit (HwColumn *self, guint32 row);
/* Returns the rows, and adds the GBytes that keeps them alive to @blocks. */
gconstpointer hw_column_share (HwColumn *self, GPtrArray *blocks);

/* Appends @n_rows rows for the caller to fill. */
static inline gpointer
hw_column_extend (HwColumn *self, guint32 n_rows)
{
  if (G_UNLIKELY (n_rows > self->capacity - self->length))
    hw_column_reserve (self, n_rows);
  self->length += n_rows;
  return self->rows + (self->length - n_rows) * self->row_size;
}

static inline gconstpointer
hw_column_get (const HwColumn *self, guint32 row)
{
  return self->rows + row * self->row_size;
}
