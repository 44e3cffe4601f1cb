/* Damaged tables, expressions and stacks. Each lies against an unreadable page, so that a read past
 * its end is a crash. */
#include "hw-test-self.h"
#include "unwind/hw-cfa.h"
#include "unwind/hw-expression.h"

#include <sys/mman.h>

#define PAGE 4096
#define SEED 1
#define BYTES(text) (text), sizeof (text) - 1

enum {
  RBP = 6,
  RSP = 7,
  RIP = 16
};

static HwTestStack stack;

static uint8_t *
guarded_copy (const void *bytes, size_t size)
{
  size_t room = (size + PAGE - 1) / PAGE * PAGE;
  uint8_t *pages = mmap (NULL, room + PAGE + PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

  g_assert_true (pages != MAP_FAILED);
  g_assert_no_errno (mprotect (pages + PAGE, room, PROT_READ | PROT_WRITE));
  return memcpy (pages + PAGE + room - size, bytes, size);
}

static void
test_tables (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  HwUnwindModule module = *hw_test_self_module ((uint64_t) test_tables);
  const uint8_t *original = module.tables.bytes;
  size_t size = module.tables.end - module.tables.start;
  int first = (int) (module.eh_frame_hdr - module.tables.start);
  uint8_t *bytes = guarded_copy (original, size);
  HwUnwindTarget target = { { 0x10000, 0x10000 + size, bytes } };
  HwUnwindFrame frame = { &hw_arch_native, &target, &module, { .known = UINT32_MAX }, true };
  unsigned n_applied = 0;
  unsigned n_refused = 0;

  module.tables.bytes = bytes;
  for (unsigned i = 0; i < HW_UNWIND_MAX_REGISTERS; i++)
    frame.registers.values[i] = target.stack.start + 512;

  for (int round = 0; round < 3000; round++) {
    memcpy (bytes, original, size);
    for (int i = 0; i < round % 200; i++)
      bytes[g_rand_int_range (rand, first, (int) size)] = (uint8_t) g_rand_int (rand);

    for (int i = 0; i < 100; i++) {
      uint64_t pc = (uint64_t) test_tables + g_rand_int_range (rand, 0, 16384);
      HwRegisters caller;
      HwCfaRow row;
      HwFde fde;

      if (!hw_fde_find (&fde, &module, 8, pc))
        continue;
      g_assert_true (pc >= fde.start && pc < fde.end);
      if (hw_cfa_row_find (&row, &fde, pc) && hw_cfa_row_apply (&row, &fde, &frame, &caller))
        n_applied++;
      else
        n_refused++;
    }
  }
  g_assert_cmpuint (n_applied, >, 1000);
  g_assert_cmpuint (n_refused, >, 1000);
}

static bool
evaluate (const void *bytes, size_t size, uint64_t *result)
{
  static const uint64_t words[] = { 0x1122334455667788, 42 };
  HwUnwindTarget target = { { 0x1000, 0x1000 + sizeof words, (const uint8_t *) words } };
  HwUnwindFrame frame = { &hw_arch_native, &target };
  HwUnwindView view = { 0, size, bytes };

  hw_registers_set (&frame.registers, RSP, 0x1000);
  return hw_expression_evaluate (hw_view_cursor (&view, 0), &frame, NULL, result);
}

static void
test_expressions (void)
{
  static const struct {
    const char *bytes;
    size_t size;
    int64_t result;
  } good[] = {
    { BYTES ("\x77\x08\x06"), 42 },                        /* breg7 8, deref */
    { BYTES ("\x92\x07\x01\x94\x02"), 0x6677 },            /* bregx 7 1, deref_size 2 */
    { BYTES ("\x09\xfe\x0a\x00\x01\x1e"), -512 },          /* const1s -2, const2u 256, mul */
    { BYTES ("\x11\x77\x32\x1b"), -4 },                    /* consts -9, lit2, div */
    { BYTES ("\x11\x78\x31\x26\x19"), 4 },                 /* consts -8, lit1, shra, abs */
    { BYTES ("\x31\x32\x33\x17\x1c\x1c"), 4 },             /* 1 2 3 rot gives 3 1 2 */
    { BYTES ("\x31\x35\x16\x1c\x23\x80\x01"), 132 },       /* 1 5 swap minus, plus_uconst 128 */
    { BYTES ("\x37\x32\x14\x15\x01\x1d\x22"), 3 },         /* 7 2 over, pick 1, mod, plus */
    { BYTES ("\x31\x1f\x30\x2d"), 1 },                     /* -1 is less than 0 */
    { BYTES ("\x33\x31\x1c\x12\x28\xfa\xff"), 0 },         /* counts down from 3 */
    { BYTES ("\x31\x08\x3f\x24\x31\x1f\x1b"), INT64_MIN }, /* the least number over -1 */
  };
  static const struct {
    const char *bytes;
    size_t size;
  } bad[] = {
    { BYTES ("") },
    { BYTES ("\x2f\xfd\xff") },     /* skips back to itself */
    { BYTES ("\x30\x2f\xfc\xff") }, /* pushes for ever */
    { BYTES ("\x30\x2f\x10\x00") }, /* skips out */
    { BYTES ("\x31\x30\x1b") },     /* divides by zero */
    { BYTES ("\x31\x22") },         /* lacks an operand */
    { BYTES ("\x77\x09\x06") },     /* reads past the stack */
    { BYTES ("\x77\x00\x94\x09") }, /* reads more than a word */
    { BYTES ("\x73\x00") },         /* needs a register that is not known */
  };
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  uint8_t *noise = guarded_copy ((uint8_t[16]){ 0 }, 16);
  unsigned n_valid = 0;
  uint64_t result;

  for (size_t i = 0; i < G_N_ELEMENTS (good); i++) {
    g_assert_true (evaluate (good[i].bytes, good[i].size, &result));
    g_assert_cmpint ((int64_t) result, ==, good[i].result);
  }
  for (size_t i = 0; i < G_N_ELEMENTS (bad); i++)
    g_assert_false (evaluate (bad[i].bytes, bad[i].size, &result));

  for (int round = 0; round < 100000; round++) {
    for (int i = 0; i < 16; i++)
      noise[i] = (uint8_t) g_rand_int_range (rand, i < 4 ? 0x30 : 0, 0x38);
    n_valid += evaluate (noise, 16, &result);
  }
  g_assert_cmpuint (n_valid, >, 0);
}

static void
test_stacks (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  g_autofree uint64_t *original = NULL;
  g_autofree HwTestStack *truth = g_new (HwTestStack, 1);
  HwUnwindTarget target;
  HwRegisters registers;
  ucontext_t context;
  unsigned n_cut = 0;
  uint64_t *words;
  size_t size;

  g_assert_no_errno (getcontext (&context));
  hw_registers_from_context (&registers, &context);
  target = hw_test_self_target (registers.values[RSP]);
  size = target.stack.end - target.stack.start;
  /* A null return address at the very top is a root, so keep every real one well below it. */
  original = memcpy (g_malloc0 (size + PAGE), target.stack.bytes, size);
  size += PAGE;
  target.stack.end += PAGE;
  words = (uint64_t *) guarded_copy (original, size);
  target.stack.bytes = (const uint8_t *) words;
  hw_test_stack_walk (truth, &target, &registers);
  g_assert_true (truth->complete);

  for (int round = 0; round < 5000; round++) {
    memcpy (words, original, size);
    for (int i = 0; i < 40; i++) {
      uint64_t noise[] = { 0, g_rand_int (rand), (uint64_t) g_rand_int (rand) << 32,
                           registers.values[RSP] + g_rand_int_range (rand, 0, 4096) };

      words[g_rand_int_range (rand, 0, 400)] = noise[round % G_N_ELEMENTS (noise)];
    }
    hw_test_stack_walk (&stack, &target, &registers);
    g_assert_cmpuint (stack.n_frames, <=, truth->n_frames);
    g_assert_cmpmem (stack.frames, stack.n_frames * 8, truth->frames, stack.n_frames * 8);
    g_assert_cmpint (stack.complete, ==, stack.n_frames == truth->n_frames);
    n_cut += !stack.complete;
  }
  g_assert_cmpuint (n_cut, >, 1000);
}

/* Walks from a trap in code that has no module, over a stack whose first words are frame links. */
static void
walk_links (const uint64_t *words, size_t n_words, uint64_t pc, bool can_read)
{
  HwUnwindTarget target = hw_test_self_target (0);
  HwRegisters registers = { 0 };

  target.stack = (HwUnwindView){ 0x10000, 0x10000 + n_words * 8, (const uint8_t *) words };
  if (!can_read)
    target.read = NULL;
  hw_registers_set (&registers, RIP, pc);
  hw_registers_set (&registers, RSP, 0x10000);
  hw_registers_set (&registers, RBP, 0x10000);
  hw_test_stack_walk (&stack, &target, &registers);
}

static void
test_frame_links (void)
{
  uint64_t code = (uint64_t) guarded_copy (BYTES ("\x90\x90\x90\xe8\0\0\0\0\xcc\xcc\xcc\xcc"));
  uint64_t after_call = code + 8;
  const struct {
    uint64_t words[1024];
    size_t n_words;
    bool can_read;
    size_t n_frames;
    bool complete;
  } cases[] = {
    { { 0x10010, after_call, 0, after_call }, 4, true, 3, true },
    { { 0x10010, after_call, 0, 0 }, 4, true, 2, true },
    /* Null links far from the top, a loop, and a crooked link. */
    { { 0x10010, after_call, 0, after_call }, 1024, true, 3, false },
    { { 0x10010, after_call, 0, 0 }, 32, true, 2, false },
    { { 0x10010, after_call, 0x10000, after_call }, 4, true, 3, false },
    { { 0x10011, after_call, 0, after_call }, 1024, true, 2, false },
    /* Return addresses that follow no call, are not mapped, or cannot be checked. */
    { { 0x10010, after_call + 2, 0, after_call }, 4, true, 1, false },
    { { 0x10010, (uint64_t) test_stacks + 1, 0, after_call }, 4, true, 1, false },
    { { 0x10010, code + 100, 0, code + 100 }, 4, true, 1, false },
    { { 0x10010, after_call + 3, 0, after_call + 3 }, 4, false, 1, false },
  };

  for (size_t i = 0; i < G_N_ELEMENTS (cases); i++) {
    g_test_message ("case %zu", i);
    walk_links (cases[i].words, cases[i].n_words, after_call, cases[i].can_read);
    g_assert_cmpuint (stack.n_frames, ==, cases[i].n_frames);
    g_assert_cmpint (stack.complete, ==, cases[i].complete);
  }
}

static void
test_random_code (void)
{
  g_autoptr (GRand) rand = g_rand_new_with_seed (SEED);
  const uint64_t words[128] = { 0 };
  uint8_t *code = guarded_copy (words, 256);

  for (int round = 0; round < 10000; round++) {
    for (int i = 0; i < 256; i++)
      code[i] = (uint8_t) g_rand_int (rand);
    walk_links (words, G_N_ELEMENTS (words), (uint64_t) code + round % 256, true);
    g_assert_cmpuint (stack.n_frames, ==, 1);
    g_assert_false (stack.complete);
  }
}

static void
on_signal (int number, siginfo_t *info, void *data)
{
  ucontext_t *context = data;
  greg_t *saved = context->uc_mcontext.gregs;
  greg_t pc = saved[REG_RIP];
  greg_t sp = saved[REG_RSP];
  ucontext_t here;

  /* Makes the signal frame its own caller. */
  saved[REG_RIP] = (greg_t) __builtin_return_address (0);
  saved[REG_RSP] = (greg_t) context;
  getcontext (&here);
  hw_test_stack_walk_context (&stack, &here);
  saved[REG_RIP] = pc;
  saved[REG_RSP] = sp;
}

static void
test_signal_loop (void)
{
  hw_test_handle (SIGUSR1, on_signal, 0);
  g_assert_cmpint (raise (SIGUSR1), ==, 0);
  g_assert_cmpuint (stack.n_frames, >, 2);
  g_assert_cmpuint (stack.n_frames, <, 32);
  g_assert_false (stack.complete);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  hw_test_self_scan ();
  g_test_add_func ("/unwind/damage/tables", test_tables);
  g_test_add_func ("/unwind/damage/expressions", test_expressions);
  g_test_add_func ("/unwind/damage/stacks", test_stacks);
  g_test_add_func ("/unwind/damage/frame-links", test_frame_links);
  g_test_add_func ("/unwind/damage/random-code", test_random_code);
  g_test_add_func ("/unwind/damage/signal-loop", test_signal_loop);
  return g_test_run ();
}
