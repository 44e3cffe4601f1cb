#include "config.h"

#include "engine/query/hw-query.h"

#include "engine/base/hw-error.h"
#include "engine/query/hw-wait-reasons.h"
#include "engine/query/private/hw-json-read.h"

#include <glib/gi18n.h>
#include <string.h>

#define MAX_LISTED 12

static const char *const group_words[] = { "none", "process", "thread", "module" };
G_STATIC_ASSERT (G_N_ELEMENTS (group_words) == HW_N_GROUPS);

const char *
hw_group_get_name (HwGroup group)
{
  return group_words[group];
}

HwQuery *
hw_query_new (void)
{
  HwQuery *self = g_new0 (HwQuery, 1);

  self->from = HW_TIME_MIN;
  self->to = HW_TIME_MAX;
  self->processes = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->threads = g_array_new (FALSE, FALSE, sizeof (guint32));
  self->transforms = g_ptr_array_new_with_free_func ((GDestroyNotify) hw_transform_unref);
  return self;
}

HwQuery *
hw_query_copy (const HwQuery *self)
{
  HwQuery *copy = hw_query_new ();

  copy->metric = g_strdup (self->metric);
  copy->second_metric = g_strdup (self->second_metric);
  copy->type = g_strdup (self->type);
  copy->from = self->from;
  copy->to = self->to;
  copy->reasons = self->reasons;
  copy->hide_idle = self->hide_idle;
  copy->group = self->group;
  copy->order = self->order;
  copy->invert = self->invert;
  g_array_append_vals (copy->processes, self->processes->data, self->processes->len);
  g_array_append_vals (copy->threads, self->threads->data, self->threads->len);
  for (guint i = 0; i < self->transforms->len; i++)
    hw_query_add_transform (copy, hw_transform_ref (self->transforms->pdata[i]));
  return copy;
}

void
hw_query_free (HwQuery *self)
{
  if (self == NULL)
    return;
  g_free (self->metric);
  g_free (self->second_metric);
  g_free (self->type);
  g_array_unref (self->processes);
  g_array_unref (self->threads);
  g_ptr_array_unref (self->transforms);
  g_free (self);
}

static gboolean
rows_equal (const GArray *a, const GArray *b)
{
  return a->len == b->len &&
         (a->len == 0 || memcmp (a->data, b->data, a->len * sizeof (guint32)) == 0);
}

gboolean
hw_query_equal (const HwQuery *a, const HwQuery *b)
{
  if (g_strcmp0 (a->metric, b->metric) != 0 || g_strcmp0 (a->type, b->type) != 0 ||
      g_strcmp0 (a->second_metric, b->second_metric) != 0 || a->from != b->from || a->to != b->to ||
      a->group != b->group || a->order != b->order || !a->invert != !b->invert ||
      a->reasons != b->reasons || !a->hide_idle != !b->hide_idle ||
      !rows_equal (a->processes, b->processes) || !rows_equal (a->threads, b->threads) ||
      a->transforms->len != b->transforms->len)
    return FALSE;

  for (guint i = 0; i < a->transforms->len; i++) {
    if (!hw_transform_equal (a->transforms->pdata[i], b->transforms->pdata[i]))
      return FALSE;
  }
  return TRUE;
}

/* @text may be the old value. */
static void
set_string (char **member, const char *text)
{
  g_autofree char *old = *member;

  *member = g_strdup (text);
}

void
hw_query_set_metric (HwQuery *self, const char *name)
{
  set_string (&self->metric, name);
}

void
hw_query_set_second_metric (HwQuery *self, const char *name)
{
  set_string (&self->second_metric, name);
}

void
hw_query_set_type (HwQuery *self, const char *name)
{
  set_string (&self->type, name);
}

gboolean
hw_query_has_range (const HwQuery *self)
{
  return self->from != HW_TIME_MIN || self->to != HW_TIME_MAX;
}

void
hw_query_add_transform (HwQuery *self, HwTransform *transform)
{
  g_return_if_fail (transform != NULL);

  g_ptr_array_add (self->transforms, transform);
}

/* Returns NULL if some row matched, or else a new list of the rows there are. */
static char *
choose (GArray *chosen, const HwProfile *profile, HwItemKind kind, const char *text)
{
  guint32 n_rows = kind == HW_ITEM_PROCESS ? profile->n_processes : profile->n_threads;
  guint n_before = chosen->len;
  guint64 wanted = G_MAXUINT64;
  GString *list;

  g_ascii_string_to_unsigned (text, 10, 0, G_MAXUINT32, &wanted, NULL);
  for (guint32 row = 0; row < n_rows; row++) {
    guint32 id = kind == HW_ITEM_PROCESS ? profile->processes[row].pid : profile->threads[row].tid;

    if (id == wanted || g_str_equal (text, hw_item_get_name (profile, (HwItem){ kind, row })))
      g_array_append_val (chosen, row);
  }
  if (chosen->len > n_before)
    return NULL;

  list = g_string_new (n_rows == 0 ? _ ("none") : NULL);
  for (guint32 row = 0; row < MIN (n_rows, MAX_LISTED); row++) {
    g_autofree char *label = hw_item_dup_label (profile, (HwItem){ kind, row });

    g_string_append_printf (list, "%s%s", row > 0 ? ", " : "", label);
  }
  if (n_rows > MAX_LISTED)
    g_string_append (list, ", …");
  return g_string_free (list, FALSE);
}

gboolean
hw_query_choose_process (HwQuery *self, const HwProfile *profile, const char *text, GError **error)
{
  g_autofree char *list = choose (self->processes, profile, HW_ITEM_PROCESS, text);

  if (list != NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("No process has the name or id “%s”. This profile has: %s"), text, list);
  return list == NULL;
}

gboolean
hw_query_choose_thread (HwQuery *self, const HwProfile *profile, const char *text, GError **error)
{
  g_autofree char *list = choose (self->threads, profile, HW_ITEM_THREAD, text);

  if (list != NULL)
    g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
                 _ ("No thread has the name or id “%s”. This profile has: %s"), text, list);
  return list == NULL;
}

static gboolean
check_metric (const char *name, const HwProfile *profile, GError **error)
{
  g_autoptr (GString) list = NULL;

  if (name == NULL || hw_profile_find_metric (profile, name) != HW_NONE)
    return TRUE;

  list = g_string_new (profile->n_metrics == 0 ? _ ("none") : NULL);
  for (guint32 i = 0; i < profile->n_metrics; i++)
    g_string_append_printf (list, "%s%s", i > 0 ? ", " : "",
                            profile->strings[profile->metrics[i].name]);
  g_set_error (error, HW_ERROR, HW_ERROR_FAILED,
               _ ("The metric “%s” was not recorded. This profile has: %s"), name, list->str);
  return FALSE;
}

gboolean
hw_query_check (const HwQuery *self, const HwProfile *profile, GError **error)
{
  if (self->from > self->to) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_USAGE,
                         _ ("The time range is empty: it ends before it starts."));
    return FALSE;
  }
  if (hw_query_has_range (self) && profile->info.untimed) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED,
                         _ ("This profile’s samples have no times. Leave out the time range."));
    return FALSE;
  }
  if (self->reasons != 0 && !hw_profile_has_reasons (profile)) {
    g_set_error_literal (error, HW_ERROR, HW_ERROR_FAILED,
                         _ ("This profile has no reasons for waiting. Record with --mode=wall."));
    return FALSE;
  }
  return check_metric (self->metric, profile, error) &&
         check_metric (self->second_metric, profile, error);
}

guint32
hw_query_get_metric (const HwQuery *self, const HwProfile *profile)
{
  if (self->metric != NULL)
    return hw_profile_find_metric (profile, self->metric);
  return profile->n_metrics > 0 ? 0 : HW_NONE;
}

static guint8 *
rows_to_mask (const GArray *rows, guint32 length)
{
  guint8 *mask = memset (g_malloc ((gsize) length + 1), rows->len == 0, length);

  for (guint i = 0; i < rows->len; i++) {
    if (g_array_index (rows, guint32, i) < length)
      mask[g_array_index (rows, guint32, i)] = TRUE;
  }
  return mask;
}

static gboolean
is_under (const HwTransform *transform, const HwProfile *profile, guint32 thread)
{
  const HwKey *key = hw_transform_get_group (transform);

  if (key == NULL)
    return TRUE;
  return hw_key_matches (key, profile,
                         (HwItem){ key->kind, key->kind == HW_ITEM_PROCESS
                                                  ? profile->threads[thread].process
                                                  : thread });
}

guint8 *
hw_query_dup_thread_mask (const HwQuery *self, const HwProfile *profile)
{
  g_autofree guint8 *processes = rows_to_mask (self->processes, profile->n_processes);
  guint8 *mask = rows_to_mask (self->threads, profile->n_threads);

  for (guint32 thread = 0; thread < profile->n_threads; thread++) {
    mask[thread] &= processes[profile->threads[thread].process];
    for (guint i = 0; i < self->transforms->len; i++)
      mask[thread] &= is_under (self->transforms->pdata[i], profile, thread);
  }
  return mask;
}

HwString
hw_query_find_type (const HwQuery *self, const HwProfile *profile)
{
  if (self->type == NULL)
    return 0;

  for (HwString i = 1; profile->samples.type != NULL && i < profile->n_strings; i++) {
    if (g_str_equal (profile->strings[i], self->type))
      return i;
  }
  return HW_NONE;
}

static JsonArray *
rows_to_json (const GArray *rows)
{
  JsonArray *array = json_array_new ();

  for (guint i = 0; i < rows->len; i++)
    json_array_add_int_element (array, g_array_index (rows, guint32, i));
  return array;
}

JsonNode *
hw_query_to_json (const HwQuery *self)
{
  JsonObject *object = json_object_new ();
  JsonArray *transforms = json_array_new ();

  if (self->metric != NULL)
    json_object_set_string_member (object, "metric", self->metric);
  if (self->second_metric != NULL)
    json_object_set_string_member (object, "second_metric", self->second_metric);
  if (self->type != NULL)
    json_object_set_string_member (object, "type", self->type);
  if (self->from != HW_TIME_MIN)
    json_object_set_int_member (object, "from_ns", self->from);
  if (self->to != HW_TIME_MAX)
    json_object_set_int_member (object, "to_ns", self->to);
  json_object_set_array_member (object, "processes", rows_to_json (self->processes));
  json_object_set_array_member (object, "threads", rows_to_json (self->threads));
  if (self->reasons != 0)
    json_object_set_int_member (object, "reasons", self->reasons);
  if (self->hide_idle)
    json_object_set_boolean_member (object, "hide_idle", TRUE);
  json_object_set_string_member (object, "group", group_words[self->group]);
  json_object_set_boolean_member (object, "order_by_name", self->order == HW_ORDER_NAME);
  json_object_set_boolean_member (object, "invert", self->invert);
  for (guint i = 0; i < self->transforms->len; i++)
    json_array_add_element (transforms, hw_transform_to_json (self->transforms->pdata[i]));
  json_object_set_array_member (object, "transforms", transforms);
  return hw_json_take_object (object);
}

static void
rows_from_json (GArray *rows, JsonNode *node)
{
  JsonArray *array = hw_json_read_array (node);

  for (guint i = 0; array != NULL && i < json_array_get_length (array); i++) {
    gint64 value = hw_json_read_int (json_array_get_element (array, i), -1);
    guint32 row = value;

    if (row == value)
      g_array_append_val (rows, row);
  }
}

HwQuery *
hw_query_from_json (JsonNode *node)
{
  HwQuery *self = hw_query_new ();
  JsonArray *transforms = hw_json_read_array (hw_json_read_member (node, "transforms"));
  int group = hw_json_read_word (hw_json_read_member (node, "group"), group_words, HW_N_GROUPS);
  gint64 from = hw_json_read_int (hw_json_read_member (node, "from_ns"), HW_TIME_MIN);
  gint64 to = hw_json_read_int (hw_json_read_member (node, "to_ns"), HW_TIME_MAX);

  self->metric = g_strdup (hw_json_read_string (hw_json_read_member (node, "metric")));
  self->second_metric =
      g_strdup (hw_json_read_string (hw_json_read_member (node, "second_metric")));
  self->type = g_strdup (hw_json_read_string (hw_json_read_member (node, "type")));
  if (from <= to) {
    self->from = from;
    self->to = to;
  }
  rows_from_json (self->processes, hw_json_read_member (node, "processes"));
  rows_from_json (self->threads, hw_json_read_member (node, "threads"));
  self->reasons = (guint) hw_json_read_int (hw_json_read_member (node, "reasons"), 0) &
                  ((1U << HW_N_WAIT_REASONS) - 1);
  self->hide_idle = hw_json_read_boolean (hw_json_read_member (node, "hide_idle"));
  self->group = MAX (group, HW_GROUP_NONE);
  if (hw_json_read_boolean (hw_json_read_member (node, "order_by_name")))
    self->order = HW_ORDER_NAME;
  self->invert = hw_json_read_boolean (hw_json_read_member (node, "invert"));

  for (guint i = 0; transforms != NULL && i < json_array_get_length (transforms); i++) {
    HwTransform *transform = hw_transform_from_json (json_array_get_element (transforms, i));

    if (transform != NULL)
      hw_query_add_transform (self, transform);
  }
  return self;
}
