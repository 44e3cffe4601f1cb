/* Writes one JSON document as it is made, through yajl. One thread at a time.
 *
 * The text is safe for a terminal: it is valid UTF-8, and every character that
 * hw_text_is_printable() refuses is escaped. In each call, @key is NULL for an array's element and
 * for the whole document. */
#pragma once

#include <glib.h>

typedef struct _HwJsonWriter HwJsonWriter;

typedef enum {
  HW_JSON_COMPACT,
  HW_JSON_READABLE, /* the two outer levels have a line for each value, so that a row is a line */
} HwJsonLayout;

/* Appends to @text, which must outlive the writer. The caller may empty it between calls. */
HwJsonWriter *hw_json_writer_new (GString *text, HwJsonLayout layout);
void hw_json_writer_free (HwJsonWriter *self);

void hw_json_writer_begin_object (HwJsonWriter *self, const char *key);
void hw_json_writer_begin_array (HwJsonWriter *self, const char *key);
/* Closes the innermost object or array. A newline follows the outermost. */
void hw_json_writer_end (HwJsonWriter *self);

/* NULL is written as null, and so is a number that is not finite. */
void hw_json_writer_string (HwJsonWriter *self, const char *key, const char *value);
void hw_json_writer_double (HwJsonWriter *self, const char *key, double value);
void hw_json_writer_int (HwJsonWriter *self, const char *key, gint64 value);
/* Writes 175 with 2 @decimals as 1.75. */
void hw_json_writer_decimal (HwJsonWriter *self, const char *key, gint64 digits, guint decimals);
void hw_json_writer_boolean (HwJsonWriter *self, const char *key, gboolean value);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (HwJsonWriter, hw_json_writer_free)
