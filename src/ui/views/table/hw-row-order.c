#include "ui/views/table/hw-row-order.h"

/* Fewer take a few milliseconds, which is better than a frame in the old order. */
#define MANY_ROWS 10000

/* Counted, and not changed once it is sorted. */
typedef struct {
  const HwRowOrderClass *klass;
  gpointer result;
  guint length;
  guint column;
  gboolean reversed;
  guint32 *rows; /* NULL for the result's own order */
} Listing;

struct _HwRowOrder {
  HwTableView *table;
  const HwRowOrderClass *klass;
  Listing *shown;
  Listing *ready;        /* sorted, and shown at the next update */
  GCancellable *sorting; /* NULL unless a worker is at it */
};

static void
clear_listing (gpointer data)
{
  Listing *listing = data;

  g_clear_pointer (&listing->result, listing->klass->unref);
  g_free (listing->rows);
}

static void
release (gpointer listing)
{
  g_atomic_rc_box_release_full (listing, clear_listing);
}

static int
compare_rows (gconstpointer a, gconstpointer b, gpointer data)
{
  const Listing *listing = data;
  int order = listing->klass->compare (listing->result, listing->column, *(const guint32 *) a,
                                       *(const guint32 *) b);

  return listing->reversed ? -order : order;
}

static void
sort (Listing *listing)
{
  listing->rows = g_new (guint32, listing->length);
  for (guint i = 0; i < listing->length; i++)
    listing->rows[i] = i;
  g_qsort_with_data (listing->rows, (int) listing->length, sizeof (guint32), compare_rows, listing);
}

static void
sort_in_thread (GTask *task, gpointer source, gpointer listing, GCancellable *cancellable)
{
  sort (listing);
  g_task_return_pointer (task, g_atomic_rc_box_acquire (listing), release);
}

static void
offer_ready (HwRowOrder *self)
{
  if (self->ready != NULL && gtk_widget_get_mapped (GTK_WIDGET (self->table)))
    hw_table_view_refresh (self->table);
}

static void
sorted (GObject *source, GAsyncResult *task, gpointer data)
{
  Listing *listing = g_task_propagate_pointer (G_TASK (task), NULL);
  HwRowOrder *self = data;

  /* It was cancelled, and @self may be gone. */
  if (listing == NULL)
    return;
  g_clear_object (&self->sorting);
  self->ready = listing;
  offer_ready (self);
}

/* Takes @listing. */
static void
start_sorting (HwRowOrder *self, Listing *listing)
{
  g_autoptr (GTask) task = NULL;

  self->sorting = g_cancellable_new ();
  task = g_task_new (NULL, self->sorting, sorted, self);
  g_task_set_task_data (task, listing, release);
  g_task_run_in_thread (task, sort_in_thread);
}

static void
stop_sorting (HwRowOrder *self)
{
  g_cancellable_cancel (self->sorting);
  g_clear_object (&self->sorting);
}

HwRowOrder *
hw_row_order_new (HwTableView *table, const HwRowOrderClass *klass)
{
  HwRowOrder *self = g_new (HwRowOrder, 1);

  *self = (HwRowOrder){ table, klass, g_atomic_rc_box_dup (sizeof (Listing), &(Listing){ klass }) };
  g_signal_connect_data (table, "map", G_CALLBACK (offer_ready), self, NULL,
                         G_CONNECT_SWAPPED | G_CONNECT_AFTER);
  return self;
}

void
hw_row_order_free (HwRowOrder *self)
{
  stop_sorting (self);
  release (self->shown);
  g_clear_pointer (&self->ready, release);
  g_free (self);
}

gpointer
hw_row_order_update (HwRowOrder *self, gpointer result, guint n_rows)
{
  Listing wanted = { self->klass, result, n_rows };
  gboolean needs_sorting;
  Listing *listing;

  wanted.column = hw_table_view_get_sort_column (self->table, &wanted.reversed);
  needs_sorting = wanted.column != 0 || wanted.reversed;
  if (self->ready != NULL) {
    release (self->shown);
    self->shown = g_steal_pointer (&self->ready);
  }
  if (self->shown->result == result && self->shown->column == wanted.column &&
      self->shown->reversed == wanted.reversed) {
    stop_sorting (self);
    return result;
  }
  /* The sort under way goes on, or none would ever end while recording. Its end calls this again.
   */
  if (needs_sorting && n_rows >= MANY_ROWS && self->sorting != NULL)
    return self->shown->result;

  wanted.result = result != NULL ? self->klass->ref (result) : NULL;
  listing = g_atomic_rc_box_dup (sizeof wanted, &wanted);
  if (needs_sorting && n_rows >= MANY_ROWS) {
    start_sorting (self, listing);
    return self->shown->result;
  }

  stop_sorting (self);
  if (needs_sorting)
    sort (listing);
  release (self->shown);
  self->shown = listing;
  return result;
}

guint
hw_row_order_get_length (HwRowOrder *self)
{
  return self->shown->length;
}

guint32
hw_row_order_get_row (HwRowOrder *self, guint position)
{
  return self->shown->rows != NULL ? self->shown->rows[position] : position;
}
