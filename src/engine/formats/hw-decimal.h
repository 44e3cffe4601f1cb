/* Decimal numbers read and written exactly, whatever the locale. Any thread. */
#pragma once

#include <glib.h>

/* The value is @digits times ten to the power @exponent. */
typedef struct {
  gint64 digits;
  int exponent;
} HwDecimal;

/* Reads all of @text as a number such as 12, -0.25 or 1e6, with no trailing zero after the point.
 * Digits past those that fit are dropped. */
gboolean hw_decimal_parse (const char *text, gsize length, HwDecimal *value);

/* Gives @value times ten to the power @shift, rounded. Returns FALSE if that does not fit. */
gboolean hw_decimal_scale (HwDecimal value, int shift, gint64 *result);

/* Appends 175 with 2 @decimals as "1.75", and 100 as "1". */
void hw_decimal_append (GString *text, gint64 digits, guint decimals);
