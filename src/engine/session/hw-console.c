#include "config.h"

#include "engine/session/hw-console.h"

#include <glib/gi18n.h>

#define MAX_WAITING ((gsize) 1024 * 1024)
#define ESCAPE 0x1b
#define BELL 0x07
/* Ends an escape code whose rest was dropped. */
#define CANCEL "\030"

typedef enum {
  IN_TEXT,
  AFTER_RETURN,
  AFTER_ESCAPE,
  IN_SEQUENCE, /* such as a colour; ends at a letter */
  IN_STRING,   /* such as a title; ends at a bell or another escape */
} State;

struct _HwConsole {
  GMutex lock;
  GString *waiting;
  guint64 n_dropped;
  State state;
};

HwConsole *
hw_console_new (void)
{
  HwConsole *self = g_new0 (HwConsole, 1);

  g_mutex_init (&self->lock);
  self->waiting = g_string_new (NULL);
  return self;
}

void
hw_console_free (HwConsole *self)
{
  g_string_free (self->waiting, TRUE);
  g_mutex_clear (&self->lock);
  g_free (self);
}

static void
drop (HwConsole *self, gsize length)
{
  g_string_erase (self->waiting, 0, (gssize) length);
  self->n_dropped += length;
  self->state = IN_TEXT;
}

void
hw_console_append (HwConsole *self, const char *bytes, gsize length, guint64 n_dropped)
{
  g_mutex_lock (&self->lock);
  if (n_dropped > 0)
    drop (self, self->waiting->len);
  self->n_dropped += n_dropped;

  g_string_append_len (self->waiting, bytes, (gssize) length);
  if (self->waiting->len > MAX_WAITING)
    drop (self, self->waiting->len - MAX_WAITING / 2);
  g_mutex_unlock (&self->lock);
}

/* Returns the state after @c. No escape code outlasts its line. */
static State
show (State state, gunichar c, GString *text)
{
  if (c == ESCAPE)
    return AFTER_ESCAPE;
  if (c == '\n' || c == '\r') {
    if (state != AFTER_RETURN)
      g_string_append_c (text, '\n');
    return c == '\r' ? AFTER_RETURN : IN_TEXT;
  }

  switch (state) {
  case AFTER_ESCAPE:
    if (c == '[')
      return IN_SEQUENCE;
    if (c == ']' || c == 'P' || c == '_' || c == '^')
      return IN_STRING;
    return c >= ' ' && c <= '/' ? AFTER_ESCAPE : IN_TEXT;
  case IN_SEQUENCE:
    return c >= '@' ? IN_TEXT : IN_SEQUENCE;
  case IN_STRING:
    return c == BELL ? IN_TEXT : IN_STRING;
  case IN_TEXT:
  case AFTER_RETURN:
  default:
    if (c == '\t' || !g_unichar_iscntrl (c))
      g_string_append_unichar (text, c);
    return IN_TEXT;
  }
}

/* Returns the bytes used, or 0 if the rest of the character is yet to come. */
static gsize
decode (const char *next, gsize length, gunichar *c)
{
  *c = (guchar) *next;
  if (*c < 0x80)
    return 1;

  *c = g_utf8_get_char_validated (next, (gssize) length);
  if (*c == (gunichar) -2 && length < 4 && memchr (next, '\0', length) == NULL)
    return 0;
  if (*c < (gunichar) -2)
    return g_utf8_next_char (next) - next;
  *c = 0xfffd;
  return 1;
}

static void
tell_dropped (HwConsole *self, GString *text, const char *line_break)
{
  g_autofree char *size = NULL;

  if (self->n_dropped == 0)
    return;
  size = g_format_size (self->n_dropped);
  g_string_append (text, line_break);
  /* Translators: %s is a size, such as "2.1 MB". */
  g_string_append_printf (text, _ ("[%s of output left out]"), size);
  g_string_append (text, line_break);
  self->n_dropped = 0;
}

GBytes *
hw_console_take_bytes (HwConsole *self, gsize most)
{
  GString *bytes = g_string_new (NULL);
  gssize length;

  g_mutex_lock (&self->lock);
  tell_dropped (self, bytes, CANCEL "\r\n");
  length = (gssize) MIN (most, self->waiting->len);
  g_string_append_len (bytes, self->waiting->str, length);
  g_string_erase (self->waiting, 0, length);
  g_mutex_unlock (&self->lock);

  return g_string_free_to_bytes (bytes);
}

char *
hw_console_take (HwConsole *self)
{
  GString *text = g_string_new (NULL);
  GString *waiting = self->waiting;
  gsize used = 0;
  gsize length;
  gunichar c;

  g_mutex_lock (&self->lock);
  tell_dropped (self, text, "\n");
  while (used < waiting->len &&
         (length = decode (waiting->str + used, waiting->len - used, &c)) > 0) {
    self->state = show (self->state, c, text);
    used += length;
  }
  g_string_erase (waiting, 0, (gssize) used);
  g_mutex_unlock (&self->lock);

  return g_string_free (text, FALSE);
}
