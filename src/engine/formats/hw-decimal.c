#include "engine/formats/hw-decimal.h"

#define MAX_DIGITS 19
#define MAX_EXPONENT 9999

static gboolean
take_minus (const char **text, const char *end)
{
  if (*text == end || (**text != '-' && **text != '+'))
    return FALSE;
  return *(*text)++ == '-';
}

static gboolean
parse_exponent (const char *text, const char *end, int *exponent)
{
  gboolean negative = take_minus (&text, end);
  int power = 0;

  if (text == end)
    return FALSE;
  for (; text < end && g_ascii_isdigit (*text); text++)
    power = MIN (power * 10 + (*text - '0'), MAX_EXPONENT);
  *exponent += negative ? -power : power;
  return text == end;
}

gboolean
hw_decimal_parse (const char *text, gsize length, HwDecimal *value)
{
  const char *end = text + length;
  gboolean negative = take_minus (&text, end);
  gboolean any = FALSE, after_point = FALSE, full = FALSE;
  gint64 digits = 0;
  int exponent = 0;

  for (; text < end; text++) {
    int digit = *text - '0';

    if (*text == '.' && !after_point) {
      after_point = TRUE;
      continue;
    }
    if (digit < 0 || digit > 9)
      break;

    any = TRUE;
    full |= digits >= G_MAXINT64 / 10 && digits > (G_MAXINT64 - digit) / 10;
    if (!full)
      digits = digits * 10 + digit;
    exponent += full ? !after_point : -after_point;
  }
  if (!any || (text < end &&
               (g_ascii_tolower (*text) != 'e' || !parse_exponent (text + 1, end, &exponent))))
    return FALSE;

  for (; digits != 0 && exponent < 0 && digits % 10 == 0; exponent++)
    digits /= 10;
  *value = (HwDecimal){ negative ? -digits : digits, digits != 0 ? exponent : 0 };
  return TRUE;
}

gboolean
hw_decimal_scale (HwDecimal value, int shift, gint64 *result)
{
  int power = MAX (value.exponent + shift, -MAX_DIGITS - 1);
  gint64 digits = value.digits, dropped = 0;

  for (; power > 0 && digits != 0; power--) {
    if (__builtin_mul_overflow (digits, 10, &digits))
      return FALSE;
  }
  for (; power < 0; power++) {
    dropped = digits % 10;
    digits /= 10;
  }
  *result = digits + dropped / 5;
  return TRUE;
}

void
hw_decimal_append (GString *text, gint64 digits, guint decimals)
{
  guint64 rest = digits < 0 ? -(guint64) digits : (guint64) digits;
  char buffer[2 * MAX_DIGITS + 4];
  char *start = buffer + sizeof buffer;

  g_return_if_fail (decimals <= MAX_DIGITS);

  for (; decimals > 0 && rest % 10 == 0; decimals--)
    rest /= 10;
  for (guint place = 0; rest > 0 || place <= decimals; place++, rest /= 10) {
    if (place == decimals && place > 0)
      *--start = '.';
    *--start = (char) ('0' + rest % 10);
  }
  if (digits < 0)
    *--start = '-';
  g_string_append_len (text, start, buffer + sizeof buffer - start);
}
