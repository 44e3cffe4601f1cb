#include "agent/alloc/hw-fingerprint.h"

#include "agent/alloc/hw-word-map.h"
#include "agent/core/hw-arch.h"
#include "unwind/hw-rule.h"

#include <sys/mman.h>

#define SET_BITS 15
#define N_SETS ((uintptr_t) 1 << SET_BITS)
#define ADDRESS_BITS (SET_BITS + 32)
#define WORD sizeof (uintptr_t)

typedef enum {
  STEP_UNKNOWN,
  STEP_FROM_SP,
  STEP_FROM_FP,
  STEP_ROOT,
  STEP_TOO_HARD,
} StepKind;

/* How to leave the frame at one return address. It is one word, so threads share it unlocked. */
typedef union {
  struct {
    uint16_t n_words; /* from the stack or frame pointer up to the caller's stack pointer */
    uint8_t fp_slot;  /* in words below that; 0 if the frame pointer was not saved */
    uint8_t kind;
    uint32_t tag; /* the part of the address that its set does not give */
  };
  uint64_t word;
} Step;

static _Alignas(HW_PAGE_SIZE) uint64_t steps[N_SETS][2];
static uint32_t generation;
static HwLayoutFinder find_runtime_layout;

void
hw_fingerprint_set_runtime (HwLayoutFinder finder)
{
  __atomic_store_n (&find_runtime_layout, finder, __ATOMIC_RELEASE);
}

static Step
convert_layout (const HwLayout *layout)
{
  if (layout->size == 0 || (layout->size | layout->saved_fp) % WORD != 0 ||
      layout->size / WORD > UINT16_MAX || layout->saved_fp / WORD > UINT8_MAX)
    return (Step){ .kind = STEP_TOO_HARD };

  return (Step){ .n_words = layout->size / WORD,
                 .fp_slot = layout->saved_fp / WORD,
                 .kind = layout->from_fp ? STEP_FROM_FP : STEP_FROM_SP };
}

static Step
convert_rule (const HwRule *rule)
{
  const HwArch *arch = &hw_arch_native;
  HwLayout layout = { rule->cfa_register == arch->fp, rule->cfa_offset };

  if (rule->kind == HW_RULE_ROOT)
    return (Step){ .kind = STEP_ROOT };
  if (rule->kind != HW_RULE_PLAIN || rule->return_slot != 1 ||
      (rule->cfa_register != arch->sp && !layout.from_fp))
    return (Step){ .kind = STEP_TOO_HARD };

  for (unsigned i = 0; i < rule->n_saved; i++) {
    if (rule->saved[i].number == arch->fp)
      layout.saved_fp = rule->saved[i].slot * WORD;
  }
  return convert_layout (&layout);
}

/* That nothing is known of an address is not kept, since that can change. */
static __attribute__ ((noinline)) Step
learn_step (HwWalker *walker, const HwLink *link, uintptr_t address)
{
  HwLayoutFinder find_layout = __atomic_load_n (&find_runtime_layout, __ATOMIC_ACQUIRE);
  uint64_t *set = steps[address % N_SETS];
  HwUnwindTarget target = { 0 };
  HwUnwindFrame frame = { .arch = &hw_arch_native, .target = &target };
  HwRule rule = { .kind = HW_RULE_NO_ENTRY };
  bool log_full = false;
  HwLayout layout;
  Step step;

  frame.module = hw_modules_find (link, address - 1, walker->scratch, &log_full);
  if (frame.module != NULL)
    hw_rule_compile (&rule, &frame, address - 1);

  if (rule.kind != HW_RULE_NO_ENTRY)
    step = convert_rule (&rule);
  else if (!log_full && find_layout != NULL && find_layout (address, &layout))
    step = convert_layout (&layout);
  else
    return (Step){ .kind = STEP_UNKNOWN };

  step.tag = address >> SET_BITS;
  __atomic_store_n (&set[1], __atomic_load_n (&set[0], __ATOMIC_RELAXED), __ATOMIC_RELAXED);
  __atomic_store_n (&set[0], step.word, __ATOMIC_RELAXED);
  return step;
}

static inline Step
find_step (HwWalker *walker, const HwLink *link, uintptr_t address)
{
  const uint64_t *set = steps[address % N_SETS];
  Step step = { .word = __atomic_load_n (&set[0], __ATOMIC_RELAXED) };

  if (__builtin_expect (step.tag == address >> SET_BITS, true))
    return step;
  step.word = __atomic_load_n (&set[1], __ATOMIC_RELAXED);
  if (step.tag == address >> SET_BITS)
    return step;
  return (uint64_t) address >> ADDRESS_BITS == 0 ? learn_step (walker, link, address) : (Step){ 0 };
}

/* Moves *@trace on, unless @trace is NULL. */
static inline __attribute__ ((always_inline)) uint64_t
follow (HwWalker *walker, const HwLink *link, const HwCallFrame *frame, uintptr_t **trace)
{
  const uintptr_t *high = (const uintptr_t *) walker->stack_high;
  const uintptr_t *sp = (const uintptr_t *) (frame + 1);
  const uintptr_t *fp = (const uintptr_t *) frame->caller_frame;
  uintptr_t address = frame->return_address;
  uint64_t hash = 1;

  if ((uintptr_t) frame < walker->stack_low || sp > high)
    return 0;

  for (size_t n_left = link->settings.depth + HW_SPARE_FRAMES; n_left > 0; n_left--) {
    Step step = find_step (walker, link, address);
    const uintptr_t *caller_sp;

    hash = hw_hash_add (hash, address);
    if (trace != NULL)
      *(*trace)++ = address;
    if (__builtin_expect (step.kind == STEP_FROM_SP, true))
      caller_sp = sp + step.n_words;
    else if (step.kind == STEP_FROM_FP && fp >= sp && fp < high)
      caller_sp = fp + step.n_words;
    else
      return step.kind == STEP_ROOT ? hash : 0;

    if (caller_sp > high || caller_sp - step.fp_slot < sp)
      return 0;
    if (step.fp_slot != 0)
      fp = (const uintptr_t *) *(caller_sp - step.fp_slot);
    address = caller_sp[-1];
    sp = caller_sp;
  }
  return hash;
}

uint64_t
hw_fingerprint_take (HwWalker *walker, const HwLink *link, const HwCallFrame *frame)
{
  return follow (walker, link, frame, NULL);
}

uint64_t
hw_fingerprint_trace (HwWalker *walker, const HwLink *link, const HwCallFrame *frame,
                      uintptr_t *trace)
{
  uint64_t hash = follow (walker, link, frame, &trace);

  *trace = 0;
  return hash;
}

void
hw_fingerprint_forget_code (void)
{
  /* Locked pages cannot be given back. */
  if (hw_syscall (SYS_madvise, steps, sizeof steps, MADV_DONTNEED) != 0) {
    for (size_t i = 0; i < 2 * N_SETS; i++)
      __atomic_store_n (&steps[i / 2][i % 2], 0, __ATOMIC_RELAXED);
  }
  __atomic_fetch_add (&generation, 1, __ATOMIC_RELEASE);
}

uint32_t
hw_fingerprint_get_generation (void)
{
  return __atomic_load_n (&generation, __ATOMIC_ACQUIRE);
}
