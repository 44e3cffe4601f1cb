#include "engine/formats/json/hw-trace-event.h"

#include "engine/model/hw-index.h"

#include <string.h>

#define MICROSECOND_EXPONENT 3

static HwString
take_string (const HwTraceParser *self)
{
  return hw_builder_intern_string (hw_import_get_builder (self->import),
                                   hw_json_take_text (self->json), -1);
}

static guint32
take_hash (const HwTraceParser *self)
{
  const char *text = hw_json_take_text (self->json);

  return hw_hash_bytes (text, strlen (text));
}

/* Some tools write a name, or a number too large, for a pid or a tid. */
static HwTraceId
take_id (const HwTraceParser *self)
{
  const char *text = hw_json_take_text (self->json);
  HwDecimal number;

  if (hw_decimal_parse (text, strlen (text), &number) && number.exponent == 0 &&
      number.digits >= 0 && number.digits < HW_FIRST_MADE_UP_ID)
    return (HwTraceId){ .number = (guint32) number.digits, .is_given = TRUE };
  return (HwTraceId){
    .word = hw_builder_intern_string (hw_import_get_builder (self->import), text, -1),
    .is_given = TRUE,
  };
}

static void
read_scoped_id (const HwTraceParser *self, HwTraceEvent *event)
{
  gboolean is_object = hw_json_enter_object (self->json);
  const char *key;

  while (is_object && (key = hw_json_next_key (self->json)) != NULL) {
    event->has_global_id = g_str_equal (key, "global");
    event->id ^= take_hash (self);
  }
}

static void
read_data (const HwTraceParser *self)
{
  const char *key;

  while ((key = hw_json_next_key (self->json)) != NULL) {
    if (g_str_equal (key, "cpuProfile"))
      hw_cpuprofile_read (self->piece, self->json);
    else if (g_str_equal (key, "timeDeltas") || g_str_equal (key, "startTime"))
      hw_cpuprofile_read_member (self->piece, self->json, key);
    else
      hw_json_skip (self->json);
  }
}

static void
read_arguments (const HwTraceParser *self, HwTraceEvent *event)
{
  gboolean is_object = hw_json_enter_object (self->json);
  const char *key;

  while (is_object && (key = hw_json_next_key (self->json)) != NULL) {
    event->has_average |= g_str_equal (key, "avg ms");
    if (g_str_equal (key, "name"))
      event->given_name = take_string (self);
    else if (!g_str_equal (key, "data"))
      hw_json_skip (self->json);
    else if (hw_json_enter_object (self->json))
      read_data (self);
  }
}

static void
read_member (const HwTraceParser *self, HwTraceEvent *event, const char *key)
{
  if (g_str_equal (key, "ph"))
    event->phase = hw_json_take_text (self->json)[0];
  else if (g_str_equal (key, "name"))
    event->name = take_string (self);
  else if (g_str_equal (key, "pid"))
    event->pid = take_id (self);
  else if (g_str_equal (key, "tid"))
    event->tid = take_id (self);
  else if (g_str_equal (key, "ts"))
    event->has_time = hw_json_take_scaled (self->json, MICROSECOND_EXPONENT, &event->time);
  else if (g_str_equal (key, "dur") || (g_str_equal (key, "tdur") && event->duration < 0))
    hw_json_take_scaled (self->json, MICROSECOND_EXPONENT, &event->duration);
  else if (g_str_equal (key, "cat"))
    event->category = take_string (self);
  else if (g_str_equal (key, "args"))
    read_arguments (self, event);
  else if (g_str_equal (key, "id"))
    event->id ^= take_hash (self);
  else if (g_str_equal (key, "scope"))
    event->id ^= hw_hash_pair (take_hash (self), 0);
  else if (g_str_equal (key, "id2"))
    read_scoped_id (self, event);
  else if (g_str_equal (key, "sf"))
    event->node = hw_trace_samples_take_reference (self->samples, self->json);
  else if (g_str_equal (key, "stack"))
    event->node = hw_trace_samples_take_stack (self->samples, self->json);
  else if (g_str_equal (key, "weight"))
    hw_json_take_number (self->json, &event->weight);
  else
    hw_json_skip (self->json);
}

gboolean
hw_trace_event_read (const HwTraceParser *parser, HwTraceEvent *event)
{
  gboolean is_object = hw_json_enter_object (parser->json), is_empty = is_object;
  const char *key;

  *event = (HwTraceEvent){ .duration = -1, .node = HW_NONE, .weight = { 1 } };
  for (; is_object && (key = hw_json_next_key (parser->json)) != NULL; is_empty = FALSE)
    read_member (parser, event, key);
  return !is_empty && !hw_json_has_run_out (parser->json);
}
