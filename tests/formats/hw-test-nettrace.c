#include "formats/hw-test-nettrace.h"

#include <stdarg.h>

#define RUNTIME "Microsoft-Windows-DotNETRuntime"
#define THREAD 7
#define MAIN_ADDRESS 0x1000
#define CART_ADDRESS 0x2000

enum {
  SAMPLE = 1,
  METHOD,
  MODULE,
  SUSPEND,
  COLLECT,
  RESUME,
  THROW,
  TICK,
  PICK,
  PROCESS,
  N_KINDS
};

static const struct {
  const char *provider;
  int id, version;
} kinds[N_KINDS] = {
  [SAMPLE] = { "Microsoft-DotNETCore-SampleProfiler", 0, 0 },
  [METHOD] = { RUNTIME, 143, 1 },
  [MODULE] = { RUNTIME "Rundown", 154, 2 },
  [SUSPEND] = { RUNTIME, 9, 1 },
  [COLLECT] = { RUNTIME, 1, 2 },
  [RESUME] = { RUNTIME, 3, 1 },
  [THROW] = { RUNTIME, 80, 1 },
  [TICK] = { RUNTIME, 10, 4 },
  [PICK] = { RUNTIME, 303, 0 },
  [PROCESS] = { "Microsoft-DotNETCore-EventPipe", 1, 1 },
};

typedef struct {
  GString *file, *block, *payload;
  gboolean is_compressed;
  guint pointer_size;
  int sequences[2]; /* of THREAD, and of the sampler's thread after it */
  int last_sequence, last_time;
} Writer;

/* Appends an int or a string for each letter of @layout: a digit is that many bytes, "p" a pointer,
 * "v" a varint, "t" UTF-16 text and "s" bytes. "0" is 16 zeros, and takes no argument. */
static void
put (Writer *self, GString *out, const char *layout, ...)
{
  va_list values;

  va_start (values, layout);
  for (const char *at = layout; *at != '\0'; at++) {
    const char *text = *at == 't' || *at == 's' ? va_arg (values, const char *) : NULL;
    guint64 value = text == NULL && *at != '0' ? (guint) va_arg (values, int) : 0;
    guint size = *at == 'p' ? self->pointer_size : *at == '0' ? 16 : (guint) (*at - '0');

    if (*at == 's') {
      g_string_append (out, text);
    } else if (text != NULL) {
      for (gsize i = 0; i <= strlen (text); i++)
        g_string_append_len (out, ((char[]){ text[i], 0 }), 2);
    } else if (*at == 'v') {
      for (; value > 127; value >>= 7)
        g_string_append_c (out, (char) (value | 128));
      g_string_append_c (out, (char) value);
    } else {
      for (; size > 0; size--, value >>= 8)
        g_string_append_c (out, (char) value);
    }
  }
  va_end (values);
}

static void
begin_object (Writer *self, const char *type, int version)
{
  put (self, self->file, "s444ss", "\5\5\1", version, version, (int) strlen (type), type, "\6");
}

static void
end_block (Writer *self, const char *type)
{
  begin_object (self, type, 2);
  put (self, self->file, "4", (int) self->block->len);
  g_string_append_len (self->file, "\0\0\0", (gssize) (-self->file->len % 4));
  g_string_append_len (self->file, self->block->str, (gssize) self->block->len);
  g_string_append_c (self->file, '\6');
  g_string_truncate (self->block, 0);
  self->last_sequence = self->last_time = 0;
}

/* Takes the payload. @time is in milliseconds, and never goes back. */
static void
end_event (Writer *self, int kind, int time, int stack)
{
  int size = (int) self->payload->len, writer = THREAD + (kind == SAMPLE);
  int sequence = self->sequences[writer - THREAD] += kind != 0;

  if (self->block->len == 0)
    put (self, self->block, "220", 20, self->is_compressed);
  if (self->is_compressed)
    put (self, self->block, "1vvvvvvvv", 0x8f, kind, sequence - self->last_sequence - 1, writer, 0,
         THREAD, stack, time - self->last_time, size);
  else
    put (self, self->block, "44488448004", 76 + size, kind, sequence, THREAD, writer, 0, stack,
         time, size);
  g_string_append_len (self->block, self->payload->str, size);
  g_string_append_len (self->block, "\0\0\0", self->is_compressed ? 0 : -size & 3);
  g_string_truncate (self->payload, 0);
  self->last_sequence = sequence;
  self->last_time = time;
}

static void
put_method (Writer *self, int time, int address, const char *type, const char *name)
{
  put (self, self->payload, "888444ttt", 1, 99, address, 0x100, address + time, 0, type, name,
       "void  (int32)");
  end_event (self, METHOD, time, 0);
}

static void
put_sample (Writer *self, int time, gboolean is_managed)
{
  put (self, self->payload, "4", is_managed ? 2 : 1);
  end_event (self, SAMPLE, time, 1);
}

static void
put_events (Writer *self)
{
  put (self, self->payload, "t", "/bin/dotnet /app/Shop.dll --key=secret");
  end_event (self, PROCESS, 0, 0);
  put_method (self, 0, CART_ADDRESS, "Shop.Cart", "Add");
  put_sample (self, 1, TRUE);
  put_sample (self, 3, FALSE);
  put (self, self->payload, "4428pt4p8", 0, 0, 0, 100000, 0, "System.Byte[]", 0, 0, 1000);
  end_event (self, TICK, 3, 1);
  put (self, self->payload, "42ptp88", 0, 0, 0, "Shop.Box`1[System.Int32]", 0, 1 << 24, 0);
  end_event (self, PICK, 3, 1);
  put (self, self->payload, "tt", "Shop.OutOfStock", "None left");
  end_event (self, THROW, 3, 1);

  self->sequences[0] += 2;
  put (self, self->payload, "4", 1);
  end_event (self, SUSPEND, 4, 0);
  put (self, self->payload, "444", 1, 2, 1);
  end_event (self, COLLECT, 5, 0);
  end_event (self, RESUME, 6, 0);

  put_method (self, 6, CART_ADDRESS, "Shop.Cart", "Pay");
  put_sample (self, 7, TRUE);
  put_method (self, 8, MAIN_ADDRESS, "Shop.Program", "Main");
  put (self, self->payload, "80t", 99, "/app/Shop.dll");
  end_event (self, MODULE, 8, 0);
}

GBytes *
hw_test_nettrace_new (gboolean is_compressed, guint pointer_size)
{
  g_autoptr (GString) block = g_string_new (NULL);
  g_autoptr (GString) payload = g_string_new (NULL);
  Writer writer = { g_string_new ("Nettrace"), block, payload, is_compressed, pointer_size };
  Writer *self = &writer;

  put (self, self->file, "4s", 20, "!FastSerialization.1");
  begin_object (self, "Trace", 4);
  put (self, self->file, "22222222", 2025, 1, 3, 1, 12, 0, 0, 0);
  put (self, self->file, "884444s", 0, 1000, (int) pointer_size, THREAD, 2, 1000000, "\6");

  for (int kind = 1; kind < N_KINDS; kind++) {
    put (self, payload, "4t4t8444", kind, kinds[kind].provider, kinds[kind].id, "", 0,
         kinds[kind].version, 0, 0);
    end_event (self, 0, 0, 0);
  }
  end_block (self, "MetadataBlock");
  put (self, block, "444pp", 1, 1, 2 * (int) pointer_size, CART_ADDRESS + 8, MAIN_ADDRESS + 8);
  end_block (self, "StackBlock");
  put_events (self);
  end_block (self, "EventBlock");
  put (self, block, "8484", 9, 1, THREAD, self->sequences[0]);
  end_block (self, "SPBlock");
  return g_string_free_to_bytes (g_string_append_c (self->file, '\1'));
}
