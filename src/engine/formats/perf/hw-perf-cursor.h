/* Reads the numbers and texts of a perf.data, which need not be aligned. Past the end it gives
 * zeros and sets @failed, so a parser checks only once. Any thread. */
#pragma once

#include <glib.h>
#include <string.h>

typedef struct {
  const guint8 *at;
  gsize left;
  gboolean failed;
} HwPerfCursor;

/* Returns where the @count items of @size bytes are, or NULL. */
static inline const guint8 *
hw_perf_cursor_take (HwPerfCursor *self, guint64 count, gsize size)
{
  const guint8 *start = self->at;
  gsize total;

  if (self->failed || __builtin_mul_overflow (count, size, &total) || total > self->left) {
    self->failed = TRUE;
    return NULL;
  }
  self->at += total;
  self->left -= total;
  return start;
}

/* @size is at most 8. */
static inline guint64
hw_perf_cursor_read (HwPerfCursor *self, gsize size)
{
  const guint8 *bytes = hw_perf_cursor_take (self, 1, size);
  guint64 value = 0;

  if (bytes != NULL)
    memcpy (&value, bytes, size);
  return value;
}

/* Returns the new text that the next @size bytes hold. */
static inline char *
hw_perf_cursor_dup_text (HwPerfCursor *self, guint64 size)
{
  const char *text = (const char *) hw_perf_cursor_take (self, size, 1);

  return text != NULL ? g_strndup (text, strnlen (text, size)) : g_strdup ("");
}
