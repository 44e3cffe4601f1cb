/* Has the walk name JavaScript, in a program that is linked to V8. */

#include "agent/core/hw-walk.h"
#include "unwind/runtimes/hw-v8-hook.h"

#include <string.h>

/* The loader leaves these NULL in other programs, and unlike dlsym() it leaves no error behind. */
#define DECLARE(member, symbol)                                                                    \
  extern const int32_t v8_##symbol __asm__(#symbol) __attribute__ ((weak, visibility ("default")));
HW_V8_SYMBOLS (DECLARE)

static HwV8Layout layout;
static uint64_t memo[HW_V8_MEMO_SIZE];
static uint32_t next_id = HW_JS_FIRST_PLACE;

static uint32_t
announce (void *data, const HwJsPlace *place, const char *name, const char *path)
{
  const HwLink *link = data;
  size_t name_size = hw_text_length (name) + 1, path_size = hw_text_length (path) + 1;
  HwJsPlaceRecord *record = hw_ring_reserve (&link->log, sizeof *record + name_size + path_size);
  uint32_t id;

  if (record == NULL)
    return 0;

  record->id = id = __atomic_fetch_add (&next_id, 1, __ATOMIC_RELAXED);
  record->place = *place;
  memcpy (record->text, name, name_size);
  memcpy (record->text + name_size, path, path_size);
  hw_ring_commit (record, HW_RECORD_JS_PLACE);
  return id;
}

/* In the signal handler. A forked child has a link of its own, on which nothing was announced. */
static HwLeaveResult
leave (const HwUnwindHook *hook, HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
       HwRegisters *caller)
{
  const HwLink *link = hw_link_get ();
  HwV8Hook v8 = { .heap = { &layout, .data = (void *) link, .memo = memo }, .announce = announce };

  if (link == NULL)
    return HW_LEAVE_NOT_MINE;
  v8.heap.era = link->serial;
  return hw_v8_hook_leave (&v8.hook, frame, pc, word, caller);
}

__attribute__ ((constructor)) static void
find_v8 (void)
{
  static const HwUnwindHook hook = { .leave = leave };

#define COPY(member, symbol) layout.member = &v8_##symbol != NULL ? v8_##symbol : layout.member;
  HW_V8_SYMBOLS (COPY)
  if (hw_v8_layout_complete (&layout))
    hw_walker_add_hook (&hook);
}
