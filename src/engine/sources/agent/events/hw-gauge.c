#include "engine/sources/agent/events/hw-gauge.h"

/* The latest reading of the counter. */
static HwReading *
get_sum (const HwGauge *self)
{
  GData **shared = &self->recording->shared;

  if (g_datalist_get_data (shared, "gauges") == NULL)
    g_datalist_set_data_full (shared, "gauges", g_new0 (HwReading, HW_N_COUNTERS), g_free);
  return (HwReading *) g_datalist_get_data (shared, "gauges") + self->counter;
}

static void
write_reading (HwGauge *self, gint64 time, gint64 value)
{
  HwReading *sum = get_sum (self);

  *sum = (HwReading){ MAX (sum->time, time), sum->value + value - self->value, self->counter };
  hw_builder_add (self->recording->builder, HW_TABLE_READINGS, sum);
  self->value = value;
  self->written = time;
}

static void
catch_up (HwGauge *self)
{
  if (self->seen > self->written)
    write_reading (self, self->seen, self->value);
}

void
hw_gauge_set (HwGauge *self, gint64 time, gint64 value)
{
  if (value != self->value)
    catch_up (self);
  if (value != self->value || self->written == 0 || time - self->written >= HW_SECOND)
    write_reading (self, time, value);
  self->seen = time;
}

void
hw_gauge_finish (HwGauge *self)
{
  catch_up (self);
  get_sum (self)->value -= self->value;
  self->value = 0;
}
