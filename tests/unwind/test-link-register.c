/* Walks the stack of a made-up processor that calls as aarch64 does: the return address is in a
 * register, until the function saves it where it likes. Only its description tells the walk so. */
#include "unwind/hw-frame.h"

#include <glib.h>

#define TABLES 0x10000
#define STACK 0x20000

/* Where each function starts. */
#define START 0x11000
#define OUTER 0x11100
#define JIT 0x11200 /* it has a frame record, and no unwind entry */
#define INNER 0x11300
#define LEAF 0x11400
#define FUNCTION_SIZE 0x100

enum {
  FP = 1,
  LR,
  SP,
  PC,
  N_REGISTERS
};

/* DWARF's instructions, with small operands. */
#define ADVANCE(bytes) (0x40 | (bytes))
#define SAVED(number, words) (0x80 | (number)), (words)
#define UNDEFINED(number) 0x07, (number)
#define CFA(number, offset) 0x0c, (number), (offset)

typedef struct {
  guint32 length;
  guint32 id;
  guint8 bytes[8];
} Cie;

typedef struct {
  guint32 length;
  guint32 distance; /* back to the CIE */
  guint64 start;
  guint64 size;
  guint8 program[8];
} Fde;

#define FDE(index, start, ...)                                                                     \
  {                                                                                                \
    sizeof (Fde) - 4, sizeof (Cie) + (index) * sizeof (Fde) + 4, start, FUNCTION_SIZE,             \
    {                                                                                              \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
  }

static const struct {
  Cie cie;
  Fde fdes[4];
  guint32 end;
} tables = {
  /* Version 1, no augmentation, and factors of 1 and -8. */
  { sizeof (Cie) - 4, 0, { 1, 0, 1, 0x78, LR, CFA (SP, 0) } },
  {
      FDE (0, START, UNDEFINED (LR)),
      FDE (1, OUTER, CFA (FP, 48), SAVED (FP, 6), SAVED (LR, 5)),
      FDE (2, INNER, ADVANCE (4), CFA (SP, 32), SAVED (FP, 4), SAVED (LR, 3)),
      FDE (3, LEAF, 0),
  },
};

static const guint64 words[] = {
  STACK + 32, JIT + 8,   0, 0,       /* INNER's frame */
  STACK + 64, OUTER + 8, 0, 0,       /* JIT's */
  0,          START + 8, 0, 0, 0, 0, /* OUTER's */
};

static HwSite
classify_site (const uint8_t *code)
{
  return HW_SITE_CALL;
}

static HwGuess
guess_row (const HwUnwindFrame *frame, HwCfaRow *row)
{
  return HW_GUESS_NOTHING;
}

static const HwArch arch = {
  .word_size = 8,
  .n_registers = N_REGISTERS,
  .sp = SP,
  .fp = FP,
  .pc = PC,
  .preserved = 1 << FP,
  .return_column = LR,
  .frame_record = { 0, 8, 16 },
  .classify_site = classify_site,
  .guess_row = guess_row,
};

static const HwUnwindModule *
find_module (void *data, uint64_t pc)
{
  static const HwUnwindModule module = {
    .start = TABLES,
    .end = LEAF + FUNCTION_SIZE,
    .tables = { TABLES, TABLES + sizeof tables, (const uint8_t *) &tables },
    .id = 1,
    .eh_frame = TABLES,
  };

  return pc >= module.start && pc < module.end ? &module : NULL;
}

static bool
read_code (void *data, uint64_t address, void *bytes, size_t size)
{
  memset (bytes, 0, size);
  return find_module (data, address) != NULL;
}

static void
assert_walk (guint64 pc, guint64 sp, guint64 fp, guint64 lr, const char *expected)
{
  g_autofree HwUnwindCache *cache = g_malloc0 (hw_unwind_cache_size ());
  g_autoptr (GString) found = g_string_new (NULL);
  HwUnwindTarget target = {
    .stack = { STACK, STACK + sizeof words, (const uint8_t *) words },
    .read = read_code,
    .find_module = find_module,
    .arch = &arch,
  };
  HwRegisters registers = { { [FP] = fp, [LR] = lr, [SP] = sp, [PC] = pc },
                            HW_REGISTER_BIT (N_REGISTERS) - 1 };
  HwFrameWord frames[8];
  bool complete;
  size_t n_frames =
      hw_unwind_walk (cache, &target, &registers, frames, G_N_ELEMENTS (frames), &complete);

  for (size_t i = 0; i < n_frames; i++)
    g_string_append_printf (found, "%x ", (guint) hw_frame_word_offset (frames[i]));
  g_assert_cmpstr (found->str, ==, expected);
  g_assert_true (complete);
}

static void
test_in_register (void)
{
  assert_walk (LEAF + 4, STACK, STACK, INNER + 8, "11404 11307 11207 11107 11007 ");
  assert_walk (INNER, STACK + 32, STACK + 32, JIT + 8, "11300 11207 11107 11007 ");
}

/* The register holds what an earlier call left there. */
static void
test_saved (void)
{
  assert_walk (INNER + 12, STACK, STACK, INNER + 8, "1130c 11207 11107 11007 ");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/link-register/in-register", test_in_register);
  g_test_add_func ("/link-register/saved", test_saved);
  return g_test_run ();
}
