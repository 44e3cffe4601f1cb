#include "engine/query/hw-finding.h"

#include "engine/query/hw-text.h"

#define MAX_NAME_CHARS 80

static void
free_finding (gpointer data)
{
  HwFinding *self = data;

  g_free (self->text);
  g_free (self);
}

GPtrArray *
hw_findings_new (void)
{
  return g_ptr_array_new_with_free_func (free_finding);
}

HwFinding *
hw_findings_add (GPtrArray *findings, const char *page, const char *format, ...)
{
  HwFinding *self = g_new (HwFinding, 1);
  va_list arguments;

  va_start (arguments, format);
  *self = (HwFinding){
    .text = g_strdup_vprintf (format, arguments),
    .page = page,
    .function = HW_NONE,
    .thread = HW_NONE,
    .from = HW_TIME_MIN,
    .to = HW_TIME_MAX,
  };
  va_end (arguments);
  g_ptr_array_add (findings, self);
  return self;
}

char *
hw_finding_dup_name (const HwProfile *profile, guint32 function)
{
  return hw_text_fit (hw_item_get_name (profile, (HwItem){ HW_ITEM_FUNCTION, function }),
                      MAX_NAME_CHARS);
}

HwQuery *
hw_finding_dup_query (const HwFinding *self)
{
  HwQuery *query = hw_query_new ();

  hw_query_set_metric (query, self->metric);
  query->from = self->from;
  query->to = self->to;
  if (self->thread != HW_NONE)
    g_array_append_val (query->threads, self->thread);
  return query;
}
