/* Undoes one wrapping of a file: gzip, zstd, or the UTF-16 or UTF-32 that a byte-order mark
 * announces. One thread at a time. */
#pragma once

#include <glib.h>

/* Enough bytes to recognise a wrapping, and to hold any one character. */
#define HW_DECODING_HEAD_SIZE 16

typedef struct _HwDecoding HwDecoding;

typedef struct {
  const char *in;
  gsize in_left;
  char *out;
  gsize out_left;
} HwDecodingStep;

/* Returns a new decoding for a file that starts with @head, or NULL if it needs none. */
HwDecoding *hw_decoding_new (const char *head, gsize length);
void hw_decoding_free (HwDecoding *self);

/* Moves @step on as far as it can. Returns FALSE if the data is damaged. */
gboolean hw_decoding_run (HwDecoding *self, HwDecodingStep *step);
/* Whether the data may end here. */
gboolean hw_decoding_is_at_rest (HwDecoding *self);
