#include "engine/process/hw-go-chain.h"

#include "unwind/hw-frame.h"
#include "unwind/runtimes/hw-go-table.h"

static const HwUnwindModule *
find_function (const HwUnwindTarget *target, guint64 pc, HwGoFunction *function)
{
  const HwUnwindModule *module = target->find_module (target->data, pc);

  return module != NULL && module->go != NULL &&
                 hw_go_table_find_function (module->go, pc - module->bias, function)
             ? module
             : NULL;
}

/* Takes the kernel's steps again, as far as they are in the copy. C code that has put the register
 * to another use leads them elsewhere. Returns the length of the chain unless they reach @wanted.
 */
static gsize
count_links_before (const HwStackCopy *copy, guint64 wanted)
{
  guint64 fp = copy->registers.values[copy->arch->fp];
  gsize n_links = 0;

  for (; fp != wanted && n_links < copy->chain_length; n_links++) {
    if (!hw_view_holds (&copy->stack, fp, sizeof fp))
      return copy->chain_length;
    fp = hw_load_word (hw_view_at (&copy->stack, fp), sizeof fp);
  }
  return n_links;
}

/* The return into a function that changes stacks is the last link on the old one. This serves where
 * the chain starts below the stack pointer, as it does in runtime.duffzero. */
static gsize
count_links_through (const HwStackCopy *copy, guint64 return_address)
{
  gsize n_links = 0;

  while (n_links < copy->chain_length && copy->chain[n_links++] != return_address)
    ;
  return n_links;
}

size_t
hw_go_chain_follow (const HwUnwindTarget *target, const HwStackCopy *copy, const HwRegisters *last,
                    HwFrameWord *frames, size_t max_frames, bool *complete)
{
  const HwArch *arch = copy->arch;
  HwGoFunction function;
  size_t n_frames = 0;
  gsize first;
  guint64 fp;

  /* Only 64-bit Go keeps frame pointers, and an interrupted function may have none of its own. */
  if (copy->chain_length == 0 || arch->word_size != sizeof fp ||
      !hw_registers_get (last, arch->fp, &fp) ||
      find_function (target, last->values[arch->pc] - 1, &function) == NULL ||
      (last->values[arch->sp] == copy->sp && (function.flags & HW_GO_MOVES_STACK) == 0))
    return 0;

  first = count_links_before (copy, fp);
  if (first == copy->chain_length && (function.flags & HW_GO_MOVES_STACK) != 0)
    first = count_links_through (copy, last->values[arch->pc]);

  for (gsize i = first; i < copy->chain_length && n_frames < max_frames && !*complete; i++) {
    guint64 pc = copy->chain[i] - 1;
    const HwUnwindModule *module = find_function (target, pc, &function);

    if (module == NULL)
      break;
    frames[n_frames++] = hw_frame_word (module->id, pc - module->bias);
    *complete = (function.flags & HW_GO_OUTERMOST) != 0;
  }
  return n_frames;
}
