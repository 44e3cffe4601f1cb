#include "engine/store/hw-schema.h"

/* Ten to this power still fits in a weight. */
#define MAX_DECIMALS 18

#define FIELD(Row, member, kind, argument)                                                         \
  {                                                                                                \
    HW_FIELD_##kind, argument, G_SIZEOF_MEMBER (Row, member), offsetof (Row, member)               \
  }

#define ENUM(Row, member, n_known, unknown)                                                        \
  {                                                                                                \
    HW_FIELD_ENUM, n_known, G_SIZEOF_MEMBER (Row, member), offsetof (Row, member), unknown         \
  }

static const HwField modules[] = {
  FIELD (HwModule, name, STRING, 0),
  FIELD (HwModule, path, STRING, 0),
  FIELD (HwModule, build_id, STRING, 0),
  ENUM (HwModule, kind, HW_N_CODE_KINDS, HW_CODE_UNKNOWN),
  ENUM (HwModule, symbols, HW_N_SYMBOL_LEVELS, HW_SYMBOLS_UNKNOWN),
};

static const HwField files[] = {
  FIELD (HwSourceFile, path, STRING, 0),
  FIELD (HwSourceFile, digest, STRING, 0),
};

static const HwField functions[] = {
  FIELD (HwFunction, name, STRING, 0),
  FIELD (HwFunction, signature, STRING, 0),
  FIELD (HwFunction, module, OPTIONAL_ROW, HW_TABLE_MODULES),
  FIELD (HwFunction, file, OPTIONAL_ROW, HW_TABLE_FILES),
  FIELD (HwFunction, line, NUMBER, 0),
  ENUM (HwFunction, kind, HW_N_CODE_KINDS, HW_CODE_UNKNOWN),
  FIELD (HwFunction, plain_name, STRING, 0),
  FIELD (HwFunction, parameters, STRING, 0),
  FIELD (HwFunction, lambda, STRING, 0),
  FIELD (HwFunction, instance, STRING, 0),
};

static const HwField locations[] = {
  FIELD (HwLocation, function, ROW, HW_TABLE_FUNCTIONS),
  FIELD (HwLocation, file, OPTIONAL_ROW, HW_TABLE_FILES),
  FIELD (HwLocation, line, NUMBER, 0),
  FIELD (HwLocation, caller, EARLIER_ROW, 0),
  FIELD (HwLocation, last_line, NUMBER, 0),
};

static const HwField frames[] = {
  FIELD (HwFrame, offset, NUMBER, 0),
  FIELD (HwFrame, module, OPTIONAL_ROW, HW_TABLE_MODULES),
  FIELD (HwFrame, location, ROW, HW_TABLE_LOCATIONS),
};

static const HwField stacks[] = {
  FIELD (HwStack, parent, EARLIER_ROW, 0),
  FIELD (HwStack, frame, ROW, HW_TABLE_FRAMES),
};

static const HwField processes[] = {
  FIELD (HwProcessInfo, pid, NUMBER, 0),
  FIELD (HwProcessInfo, name, STRING, 0),
  FIELD (HwProcessInfo, parent, NUMBER, 0),
  FIELD (HwProcessInfo, command, STRING, 0),
  FIELD (HwProcessInfo, start, TIME, 0),
  FIELD (HwProcessInfo, end, TIME, 0),
  ENUM (HwProcessInfo, fate, HW_N_FATES, HW_FATE_UNKNOWN),
  FIELD (HwProcessInfo, status, NUMBER, 0),
};

static const HwField threads[] = {
  FIELD (HwThread, start, TIME, 0),
  FIELD (HwThread, end, TIME, 0),
  FIELD (HwThread, process, ROW, HW_TABLE_PROCESSES),
  FIELD (HwThread, tid, NUMBER, 0),
  FIELD (HwThread, name, STRING, 0),
};

static const HwField metrics[] = {
  FIELD (HwMetric, name, STRING, 0),
  ENUM (HwMetric, unit, HW_N_UNITS, HW_UNIT_COUNT),
  FIELD (HwMetric, decimals, BELOW, MAX_DECIMALS + 1),
};

static const HwField spans[] = {
  FIELD (HwSpan, start, TIME, 0),
  FIELD (HwSpan, end, TIME, 0),
  FIELD (HwSpan, thread, OPTIONAL_ROW, HW_TABLE_THREADS),
  FIELD (HwSpan, stack, OPTIONAL_ROW, HW_TABLE_STACKS),
  FIELD (HwSpan, category, STRING, 0),
  FIELD (HwSpan, name, STRING, 0),
  FIELD (HwSpan, detail, STRING, 0),
  FIELD (HwSpan, size_before, NUMBER, 0),
  FIELD (HwSpan, size_after, NUMBER, 0),
  FIELD (HwSpan, group, STRING, 0),
};

static const HwField locks[] = {
  FIELD (HwLockInfo, address, NUMBER, 0),
  FIELD (HwLockInfo, process, ROW, HW_TABLE_PROCESSES),
  ENUM (HwLockInfo, kind, HW_N_LOCK_KINDS, HW_LOCK_UNKNOWN),
  FIELD (HwLockInfo, name, STRING, 0),
};

static const HwField lock_waits[] = {
  FIELD (HwLockWait, start, TIME, 0),
  FIELD (HwLockWait, end, TIME, 0),
  FIELD (HwLockWait, lock, ROW, HW_TABLE_LOCKS),
  FIELD (HwLockWait, thread, ROW, HW_TABLE_THREADS),
  FIELD (HwLockWait, stack, ROW, HW_TABLE_STACKS),
  FIELD (HwLockWait, holder, OPTIONAL_ROW, HW_TABLE_THREADS),
  FIELD (HwLockWait, holder_stack, OPTIONAL_ROW, HW_TABLE_STACKS),
  FIELD (HwLockWait, n_begun, NUMBER, 0),
  FIELD (HwLockWait, is_deadlock, NUMBER, 0),
};

static const HwField readings[] = {
  FIELD (HwReading, time, TIME, 0),
  FIELD (HwReading, value, NUMBER, 0),
  ENUM (HwReading, counter, HW_N_COUNTERS, HW_COUNTER_UNKNOWN),
};

static const HwField heap_objects[] = {
  FIELD (HwHeapObject, size, NUMBER, 0),
  FIELD (HwHeapObject, type, STRING, 0),
  FIELD (HwHeapObject, n_references, NUMBER, 0),
};

static const HwField heap_references[] = {
  FIELD (HwHeapReference, object, NUMBER, 0),
};

static const HwField heap_roots[] = {
  FIELD (HwHeapRoot, object, NUMBER, 0),
  ENUM (HwHeapRoot, kind, HW_N_HEAP_ROOT_KINDS, HW_HEAP_ROOT_OTHER),
  FIELD (HwHeapRoot, name, STRING, 0),
};

static const HwField heap_snapshots[] = {
  FIELD (HwHeapSnapshot, time, TIME, 0),
  FIELD (HwHeapSnapshot, pause, TIME, 0),
  FIELD (HwHeapSnapshot, process, OPTIONAL_ROW, HW_TABLE_PROCESSES),
  FIELD (HwHeapSnapshot, partial, STRING, 0),
  FIELD (HwHeapSnapshot, first_object, NUMBER, 0),
  FIELD (HwHeapSnapshot, n_objects, NUMBER, 0),
  FIELD (HwHeapSnapshot, first_reference, NUMBER, 0),
  FIELD (HwHeapSnapshot, n_references, NUMBER, 0),
  FIELD (HwHeapSnapshot, first_root, NUMBER, 0),
  FIELD (HwHeapSnapshot, n_roots, NUMBER, 0),
};

static const HwField mark_counters[] = {
  FIELD (HwMarkCounter, process, ROW, HW_TABLE_PROCESSES),
  FIELD (HwMarkCounter, group, STRING, 0),
  FIELD (HwMarkCounter, name, STRING, 0),
  FIELD (HwMarkCounter, description, STRING, 0),
};

static const HwField mark_readings[] = {
  FIELD (HwMarkReading, time, TIME, 0),
  FIELD (HwMarkReading, value, NUMBER, 0),
  FIELD (HwMarkReading, counter, ROW, HW_TABLE_MARK_COUNTERS),
};

static const HwField messages[] = {
  FIELD (HwMessage, time, TIME, 0),
  ENUM (HwMessage, level, HW_N_MESSAGE_LEVELS, HW_MESSAGE_WARNING),
  FIELD (HwMessage, text, STRING, 0),
};

static const HwField samples[] = {
  [HW_SAMPLE_TIME] = { HW_FIELD_TIME, 0, sizeof (gint64) },
  [HW_SAMPLE_THREAD] = { HW_FIELD_ROW, HW_TABLE_THREADS, sizeof (guint32) },
  [HW_SAMPLE_STACK] = { HW_FIELD_ROW, HW_TABLE_STACKS, sizeof (guint32) },
  [HW_SAMPLE_TYPE] = { HW_FIELD_STRING, 0, sizeof (HwString) },
  [HW_SAMPLE_WAIT] = { HW_FIELD_ENUM, HW_N_WAIT_REASONS, sizeof (guint32) },
  [HW_SAMPLE_SIZE] = { HW_FIELD_NUMBER, 0, sizeof (guint32) },
  [HW_SAMPLE_WEIGHT... HW_MAX_FIELDS - 1] = { HW_FIELD_NUMBER, 0, sizeof (gint64) },
};

#define SCHEMA(chunk_type, fields)                                                                 \
  {                                                                                                \
    chunk_type, fields, G_N_ELEMENTS (fields)                                                      \
  }

static const HwSchema schemas[HW_N_SCHEMAS] = {
  [HW_TABLE_MODULES] = SCHEMA ("MODS", modules),
  [HW_TABLE_FILES] = SCHEMA ("FILS", files),
  [HW_TABLE_FUNCTIONS] = SCHEMA ("FUNS", functions),
  [HW_TABLE_LOCATIONS] = SCHEMA ("LOCS", locations),
  [HW_TABLE_FRAMES] = SCHEMA ("FRMS", frames),
  [HW_TABLE_STACKS] = SCHEMA ("STKS", stacks),
  [HW_TABLE_PROCESSES] = SCHEMA ("PRCS", processes),
  [HW_TABLE_THREADS] = SCHEMA ("THRS", threads),
  [HW_TABLE_METRICS] = SCHEMA ("METS", metrics),
  [HW_TABLE_SPANS] = SCHEMA ("SPNS", spans),
  [HW_TABLE_LOCKS] = SCHEMA ("LCKS", locks),
  [HW_TABLE_LOCK_WAITS] = SCHEMA ("LKWT", lock_waits),
  [HW_TABLE_READINGS] = SCHEMA ("RDGS", readings),
  [HW_TABLE_MARK_COUNTERS] = SCHEMA ("MCTR", mark_counters),
  [HW_TABLE_MARK_READINGS] = SCHEMA ("MRDG", mark_readings),
  [HW_TABLE_HEAP_OBJECTS] = SCHEMA ("HOBS", heap_objects),
  [HW_TABLE_HEAP_REFERENCES] = SCHEMA ("HRFS", heap_references),
  [HW_TABLE_HEAP_ROOTS] = SCHEMA ("HRTS", heap_roots),
  [HW_TABLE_HEAP_SNAPSHOTS] = SCHEMA ("HEAP", heap_snapshots),
  [HW_TABLE_MESSAGES] = SCHEMA ("MSGS", messages),
  [HW_SCHEMA_SAMPLES] = SCHEMA ("SMPS", samples),
};

const HwSchema *
hw_schema_get (guint table)
{
  g_assert (table < HW_N_SCHEMAS && schemas[table].fields != NULL);

  return &schemas[table];
}

guint32
hw_schema_view (guint table, const HwProfile *profile, HwColumnView *columns)
{
  const HwSchema *schema = hw_schema_get (table);
  const guint8 *rows;
  guint32 n_rows;

  for (guint i = 0; i < schema->n_fields; i++)
    columns[i] = (HwColumnView){ NULL, schema->fields[i].size, &schema->fields[i] };
  if (profile == NULL)
    return 0;

  if (table == HW_SCHEMA_SAMPLES) {
    columns[HW_SAMPLE_TIME].values = (const guint8 *) profile->samples.time;
    columns[HW_SAMPLE_THREAD].values = (const guint8 *) profile->samples.thread;
    columns[HW_SAMPLE_STACK].values = (const guint8 *) profile->samples.stack;
    columns[HW_SAMPLE_TYPE].values = (const guint8 *) profile->samples.type;
    columns[HW_SAMPLE_WAIT].values = (const guint8 *) profile->samples.wait;
    columns[HW_SAMPLE_SIZE].values = (const guint8 *) profile->samples.size;
    for (guint32 metric = 0; metric < profile->n_metrics; metric++)
      columns[HW_SAMPLE_WEIGHT + metric].values = (const guint8 *) profile->samples.weights[metric];
    return profile->n_samples;
  }

  rows = hw_profile_get_table (profile, table, &n_rows);
  for (guint i = 0; i < schema->n_fields; i++) {
    columns[i].values = rows + schema->fields[i].offset;
    columns[i].stride = hw_table_get_row_size (table);
  }
  return n_rows;
}
