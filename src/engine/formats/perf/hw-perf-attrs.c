#include "engine/formats/perf/hw-perf-attrs.h"

#define BEFORE_TIME (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID)
#define BEFORE_ID (BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
/* Other records than samples end in some of the same fields. */
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)
#define AFTER_TIME (PERF_SAMPLE_ID | AFTER_ID)

static void
free_attr (gpointer data)
{
  g_free (((HwPerfAttr *) data)->name);
  g_free (data);
}

void
hw_perf_attrs_clear (HwPerfAttrs *self)
{
  g_clear_pointer (&self->attrs, g_ptr_array_unref);
  g_clear_pointer (&self->counters, g_array_unref);
  hw_pairs_clear (&self->ids);
}

/* For a file that has lost its end, where the names are. */
static char *
make_up_name (const struct perf_event_attr *attr)
{
  static const char *const hardware[] = { "cycles",       "instructions", "cache-references",
                                          "cache-misses", "branches",     "branch-misses" };
  static const char *const software[] = { "cpu-clock",        "task-clock",     "page-faults",
                                          "context-switches", "cpu-migrations", "minor-faults",
                                          "major-faults" };
  const char *mode = attr->exclude_kernel == attr->exclude_user ? ""
                     : attr->exclude_kernel                     ? ":u"
                                                                : ":k";

  /* The high half tells the kind of core. */
  if (attr->type == PERF_TYPE_HARDWARE && (guint32) attr->config < G_N_ELEMENTS (hardware))
    return g_strconcat (hardware[(guint32) attr->config], mode, NULL);
  if (attr->type == PERF_TYPE_SOFTWARE && attr->config < G_N_ELEMENTS (software))
    return g_strconcat (software[attr->config], mode, NULL);
  if (attr->type == PERF_TYPE_TRACEPOINT)
    return g_strdup_printf ("tracepoint-%llu", attr->config);
  return g_strdup_printf ("event-%u-%#llx%s", attr->type, attr->config, mode);
}

void
hw_perf_attrs_add (HwPerfAttrs *self, HwPerfCursor attr, HwPerfCursor ids)
{
  HwPerfAttr *added = g_new0 (HwPerfAttr, 1);

  if (self->attrs == NULL) {
    self->attrs = g_ptr_array_new_with_free_func (free_attr);
    self->counters = g_array_new (FALSE, FALSE, sizeof (HwPerfCounter));
  }
  memcpy (&added->attr, attr.at, MIN (attr.left, sizeof added->attr));
  added->name = make_up_name (&added->attr);
  g_ptr_array_add (self->attrs, added);

  while (ids.left >= sizeof (guint64)) {
    guint64 id = hw_perf_cursor_read (&ids, 8);

    if (hw_pairs_intern_id (&self->ids, id) == self->counters->len)
      g_array_append_vals (self->counters, &(HwPerfCounter){ added }, 1);
  }
}

guint
hw_perf_attrs_count (const HwPerfAttrs *self)
{
  return self->attrs != NULL ? self->attrs->len : 0;
}

void
hw_perf_attr_rename (HwPerfAttr *self, char *name)
{
  if (*name == '\0') {
    g_free (name);
    return;
  }
  g_free (self->name);
  self->name = name;
}

HwPerfCounter *
hw_perf_attrs_find_counter (const HwPerfAttrs *self, guint64 id)
{
  guint32 row = hw_pairs_find_id (&self->ids, id);

  return row != HW_NONE ? &g_array_index (self->counters, HwPerfCounter, row) : NULL;
}

/* Returns the word that has @n_before others before it in a sample, and @n_after others after it in
 * any other record; or 0. */
static guint64
get_word (const struct perf_event_header *record, gsize n_before, gsize n_after)
{
  const guint64 *words = (gconstpointer) (record + 1);
  gsize n_words = (record->size - sizeof *record) / sizeof *words;

  if (record->type == PERF_RECORD_SAMPLE)
    return n_before < n_words ? words[n_before] : 0;
  return n_after < n_words ? words[n_words - 1 - n_after] : 0;
}

/* perf makes sure that all events have their id in one place. */
HwPerfAttr *
hw_perf_attrs_find (const HwPerfAttrs *self, const struct perf_event_header *record)
{
  HwPerfAttr *first = self->attrs != NULL ? self->attrs->pdata[0] : NULL;
  guint64 type = first != NULL ? first->attr.sample_type : 0, id = 0;
  const HwPerfCounter *counter;

  if (first == NULL || self->attrs->len == 1 ||
      (record->type != PERF_RECORD_SAMPLE && !first->attr.sample_id_all))
    return first;

  if ((type & PERF_SAMPLE_IDENTIFIER) != 0)
    id = get_word (record, 0, 0);
  else if ((type & PERF_SAMPLE_ID) != 0)
    id = get_word (record, __builtin_popcountll (type & BEFORE_ID),
                   __builtin_popcountll (type & AFTER_ID));
  /* That is what perf gives the records that it makes up. */
  if (id == 0)
    return first;
  counter = hw_perf_attrs_find_counter (self, id);
  return counter != NULL ? counter->attr : NULL;
}

guint64
hw_perf_attrs_get_time (const HwPerfAttrs *self, const struct perf_event_header *record)
{
  const HwPerfAttr *found = hw_perf_attrs_find (self, record);
  guint64 type = found != NULL ? found->attr.sample_type : 0;

  if ((type & PERF_SAMPLE_TIME) == 0 ||
      (record->type != PERF_RECORD_SAMPLE && !found->attr.sample_id_all))
    return 0;
  return get_word (record, __builtin_popcountll (type & BEFORE_TIME),
                   __builtin_popcountll (type & AFTER_TIME));
}
