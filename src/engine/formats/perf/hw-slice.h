/* Searches a part of a line in place. A slice owns nothing. Any thread.
 *
 * These run for every word of a file, and are inline so that a literal's length is known. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const char *start;
  gsize length;
} HwSlice;

static inline gboolean
hw_slice_has_prefix (HwSlice slice, const char *prefix)
{
  return slice.length >= strlen (prefix) && memcmp (slice.start, prefix, strlen (prefix)) == 0;
}

static inline gboolean
hw_slice_equal (HwSlice slice, const char *text)
{
  return slice.length == strlen (text) && hw_slice_has_prefix (slice, text);
}

static inline gboolean
hw_is_blank (char c)
{
  return c == ' ' || c == '\t';
}

static inline const char *
hw_slice_get_end (HwSlice slice)
{
  return slice.start + slice.length;
}

/* Most of an import's time goes on finding where words start and end, so the next two functions
 * take eight characters at a time while they can. The first is in the lowest byte. */
#define HW_EIGHT(c) (G_GUINT64_CONSTANT (0x0101010101010101) * (c))

static inline guint64
hw_load_eight (const char *text)
{
  guint64 eight;

  memcpy (&eight, text, sizeof eight);
  return GUINT64_FROM_LE (eight);
}

static inline const char *
hw_skip_blanks (const char *at, const char *end)
{
  while (at < end && hw_is_blank (*at)) {
    guint64 others = end - at >= 8 ? (hw_load_eight (at) ^ HW_EIGHT (' ')) >> 8 : 1;

    at += others != 0 ? 1 + __builtin_ctzll (others) / 8 : 8;
  }
  return at;
}

static inline const char *
hw_find_blank (const char *at, const char *end)
{
  for (; end - at >= 8; at += 8) {
    guint64 eight = hw_load_eight (at);
    /* The lowest bit that is set marks the first space or control character. */
    guint64 marks = (eight - HW_EIGHT (' ' + 1)) & ~eight & HW_EIGHT (0x80);

    if (marks != 0) {
      at += __builtin_ctzll (marks) / 8;
      break;
    }
  }
  while (at < end && !hw_is_blank (*at))
    at++;
  return at;
}

static inline HwSlice
hw_slice_trim (const char *start, const char *end)
{
  while (start < end && hw_is_blank (*start))
    start++;
  while (end > start && hw_is_blank (end[-1]))
    end--;
  return (HwSlice){ start, end - start };
}

/* memmem() takes longer to prepare than a line takes to search. A longer @text is sought by its
 * second character, since its first is often a blank. */
static inline const char *
hw_slice_find (HwSlice slice, const char *text)
{
  const char *end = hw_slice_get_end (slice);
  gsize key = text[1] != '\0';

  for (const char *at = slice.start + key; at < end; at++) {
    if ((at = memchr (at, text[key], end - at)) == NULL)
      break;
    if (hw_slice_has_prefix ((HwSlice){ at - key, end - at + key }, text))
      return at - key;
  }
  return NULL;
}

static inline int
hw_slice_count (HwSlice slice, char c)
{
  const char *end = hw_slice_get_end (slice);
  int count = 0;

  for (const char *at = slice.start; (at = memchr (at, c, end - at)) != NULL; at++)
    count++;
  return count;
}

/* Digits that do not fit push out the first ones. */
static inline guint64
hw_slice_parse_hex (HwSlice digits)
{
  guint64 value = 0;

  /* The low half of a letter's code is 9 short of its value. */
  for (gsize i = 0; i < digits.length; i++)
    value = value << 4 | (guint) ((digits.start[i] & 0xf) + (digits.start[i] > '9' ? 9 : 0));
  return value;
}
