#include "engine/store/hw-info-codec.h"

#include "engine/store/hw-schema.h"

#define MAX_PROCESSORS 65536
/* Linux starts no program with more than 6 MiB of arguments. */
#define MAX_COMMAND_SIZE (8 << 20)

typedef enum {
  FACT_TEXT,
  FACT_TEXTS,
  FACT_INT,
  FACT_ENUM, /* an int; a later release's higher value reads as the least, which is "unknown" */
  FACT_INT64,
} FactKind;

typedef struct {
  gsize offset;
  FactKind kind;
  gint64 least, most;
} Fact;

G_STATIC_ASSERT (sizeof (HwEnd) == sizeof (int));

/* A fact's number in the file is its place here, so add new ones at the end. */
static const Fact facts[] = {
  { offsetof (HwInfo, command), FACT_TEXTS },
  { offsetof (HwInfo, folder), FACT_TEXT },
  { offsetof (HwInfo, mode), FACT_TEXT },
  { offsetof (HwInfo, sampler), FACT_TEXT },
  { offsetof (HwInfo, origin), FACT_TEXT },
  { offsetof (HwInfo, view_state), FACT_TEXT },
  { offsetof (HwInfo, started_at), FACT_INT64, 0, HW_MAX_TIME },
  { offsetof (HwInfo, duration), FACT_INT64, 0, HW_MAX_TIME },
  { offsetof (HwInfo, interval), FACT_INT64, 0, HW_MAX_TIME },
  { offsetof (HwInfo, lost_samples), FACT_INT64, 0, HW_MAX_TIME },
  { offsetof (HwInfo, truncated_samples), FACT_INT64, 0, HW_MAX_TIME },
  { offsetof (HwInfo, n_processors), FACT_INT, 0, MAX_PROCESSORS },
  { offsetof (HwInfo, end), FACT_ENUM, HW_END_UNKNOWN, HW_N_ENDS - 1 },
  { offsetof (HwInfo, exit_status), FACT_INT, -1, G_MAXINT },
  { offsetof (HwInfo, complete), FACT_INT, FALSE, TRUE },
  { offsetof (HwInfo, untimed), FACT_INT, FALSE, TRUE },
  { offsetof (HwInfo, n_unrecorded), FACT_INT, 0, G_MAXINT },
  { offsetof (HwInfo, unrecorded_cpu), FACT_INT64, 0, HW_MAX_TIME },
  { offsetof (HwInfo, in_step_cpu), FACT_INT64, 0, HW_MAX_TIME },
  { offsetof (HwInfo, lacks_data), FACT_INT, FALSE, TRUE },
  { offsetof (HwInfo, left_children), FACT_INT, FALSE, TRUE },
  { offsetof (HwInfo, suppressions), FACT_TEXTS },
  { offsetof (HwInfo, is_estimate), FACT_INT, FALSE, TRUE },
};

static void
append_text (GByteArray *value, const char *text)
{
  if (text != NULL)
    g_byte_array_append (value, (const guint8 *) text, strlen (text) + 1);
}

static GBytes *
encode_fact (const HwInfo *info, const Fact *fact)
{
  gconstpointer member = (const guint8 *) info + fact->offset;
  GByteArray *value = g_byte_array_new ();

  if (fact->kind == FACT_TEXT) {
    append_text (value, *(char *const *) member);
  } else if (fact->kind == FACT_TEXTS) {
    for (char **text = *(const GStrv *) member; text != NULL && *text != NULL; text++)
      append_text (value, *text);
  } else {
    gint64 number = fact->kind == FACT_INT64 ? *(const gint64 *) member : *(const int *) member;

    /* One number out of range must not make the reader give up on the whole recording. */
    hw_varint_append (value, hw_zigzag (CLAMP (number, fact->least, fact->most)));
  }
  return g_byte_array_free_to_bytes (value);
}

void
hw_info_encode (const HwInfo *info, const HwInfo *before, GByteArray *content)
{
  for (gsize i = 0; i < G_N_ELEMENTS (facts); i++) {
    g_autoptr (GBytes) value = encode_fact (info, &facts[i]);
    g_autoptr (GBytes) old_value = encode_fact (before, &facts[i]);

    if (g_bytes_equal (value, old_value))
      continue;
    hw_varint_append (content, i);
    hw_varint_append (content, g_bytes_get_size (value));
    g_byte_array_append (content, g_bytes_get_data (value, NULL), g_bytes_get_size (value));
  }
}

static gboolean
decode_texts (gpointer member, FactKind kind, HwVarints value)
{
  g_autoptr (GStrvBuilder) texts = NULL;
  const char *next = (const char *) value.next, *end = (const char *) value.end;

  if ((next < end && end[-1] != '\0') || (kind == FACT_TEXTS && end - next > MAX_COMMAND_SIZE))
    return FALSE;

  if (kind == FACT_TEXT) {
    g_free (*(char **) member);
    *(char **) member = next < end ? g_utf8_make_valid (next, -1) : NULL;
    return TRUE;
  }

  g_clear_pointer ((GStrv *) member, g_strfreev);
  if (next == end)
    return TRUE;
  for (texts = g_strv_builder_new (); next < end; next += strlen (next) + 1) {
    g_autofree char *text = g_utf8_make_valid (next, -1);

    g_strv_builder_add (texts, text);
  }
  *(GStrv *) member = g_strv_builder_end (texts);
  return TRUE;
}

static gboolean
decode_fact (HwInfo *info, const Fact *fact, HwVarints value)
{
  gpointer member = (guint8 *) info + fact->offset;
  gint64 number;

  if (fact->kind == FACT_TEXT || fact->kind == FACT_TEXTS)
    return decode_texts (member, fact->kind, value);

  number = hw_unzigzag (hw_varints_take (&value));
  if (fact->kind == FACT_ENUM && number > fact->most)
    number = fact->least;
  if (fact->kind != FACT_INT64)
    *(int *) member = (int) number;
  else
    *(gint64 *) member = number;
  return !value.failed && number >= fact->least && number <= fact->most;
}

static gboolean
decode_facts (HwInfo *info, HwVarints content)
{
  while (content.next < content.end) {
    guint64 number = hw_varints_take (&content);
    HwVarints value = hw_varints_take_block (&content);

    if (value.failed ||
        (number < G_N_ELEMENTS (facts) && !decode_fact (info, &facts[number], value)))
      return FALSE;
  }
  return TRUE;
}

gboolean
hw_info_decode (HwInfo *info, HwVarints *content)
{
  HwInfo trial;
  gboolean sound;

  hw_info_init (&trial);
  sound = decode_facts (&trial, *content);
  hw_info_clear (&trial);

  return sound && decode_facts (info, *content);
}
