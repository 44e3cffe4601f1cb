/* Describes each table's columns, for the writer to code and the reader to check. Private to the
 * store. Any thread.
 *
 * A column's number in the file is its place in its table's list, so add new ones at the end. */
#pragma once

#include "engine/model/hw-profile.h"

#include <string.h>

/* The samples are described as one more table, whose columns are separate arrays. */
#define HW_SCHEMA_SAMPLES HW_N_TABLES
#define HW_N_SCHEMAS (HW_N_TABLES + 1)

/* Any two times can be subtracted, and the result doubled. */
#define HW_MAX_TIME (G_GINT64_CONSTANT (1) << 60)

enum {
  HW_SAMPLE_TIME,
  HW_SAMPLE_THREAD,
  HW_SAMPLE_STACK,
  HW_SAMPLE_TYPE,
  HW_SAMPLE_WAIT,
  HW_SAMPLE_SIZE,
  HW_SAMPLE_WEIGHT = 16, /* the first metric's; lower numbers are free */
  HW_MAX_FIELDS = HW_SAMPLE_WEIGHT + HW_MAX_METRICS
};

typedef enum {
  HW_FIELD_UNUSED,
  HW_FIELD_NUMBER, /* anything that fits */
  HW_FIELD_TIME,
  HW_FIELD_STRING,
  HW_FIELD_BELOW,        /* less than the argument */
  HW_FIELD_ENUM,         /* the same, but a later release's higher value reads as @unknown */
  HW_FIELD_ROW,          /* of the table in the argument */
  HW_FIELD_OPTIONAL_ROW, /* the same, or HW_NONE */
  HW_FIELD_EARLIER_ROW,  /* a lower-numbered one of the same table, or HW_NONE */
} HwFieldKind;

typedef struct {
  HwFieldKind kind;
  guint32 argument;
  gsize size; /* 4 or 8 */
  gsize offset;
  guint32 unknown;
} HwField;

typedef struct {
  const char *chunk_type;
  const HwField *fields;
  guint n_fields;
} HwSchema;

/* A column of a snapshot. One that the snapshot lacks has NULL @values, and reads as zeros. */
typedef struct {
  const guint8 *values;
  gsize stride;
  const HwField *field;
} HwColumnView;

const HwSchema *hw_schema_get (guint table);

/* Fills one view for each of the table's fields, and returns the number of rows. @profile may be
 * NULL, for no rows. */
guint32 hw_schema_view (guint table, const HwProfile *profile, HwColumnView *columns);

static inline gboolean
hw_field_may_be_none (const HwField *field)
{
  return field->kind == HW_FIELD_OPTIONAL_ROW || field->kind == HW_FIELD_EARLIER_ROW;
}

/* HW_NONE reads as -1. */
static inline gint64
hw_column_view_get (const HwColumnView *self, guint32 row)
{
  guint32 narrow;
  gint64 wide;

  if (self->values == NULL)
    return 0;
  if (self->field->size == sizeof wide) {
    memcpy (&wide, self->values + row * self->stride, sizeof wide);
    return wide;
  }
  memcpy (&narrow, self->values + row * self->stride, sizeof narrow);
  return narrow == HW_NONE && hw_field_may_be_none (self->field) ? -1 : (gint64) narrow;
}
