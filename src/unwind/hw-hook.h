/* How a runtime takes part in a walk. A hook sets the functions that it needs, and leaves the rest
 * NULL. They must be as signal safe as the walk. A hook holds nothing of one walk, so threads may
 * share it.
 *
 * A walk asks its target's hooks, in their order. About frames and return addresses it then asks
 * the built-in ones, which know a runtime by its module alone and so serve every target. */
#pragma once

#include "unwind/hw-frame.h"

/* In place of a frame's word: the walk leaves that frame out. */
#define HW_FRAME_HIDDEN (~(HwFrameWord) 0)

typedef enum {
  HW_LEAVE_NOT_MINE,       /* the next hook is asked, and at last the instructions are read */
  HW_LEAVE_TO_CALLER,      /* the caller is further up the same stack */
  HW_LEAVE_TO_OTHER_STACK, /* it may be at any address, as a goroutine is from the system stack */
  HW_LEAVE_TO_INTERRUPTED, /* it is further up, but made no call and may be at any instruction */
  HW_LEAVE_NOT_BEGUN,      /* it has yet to run, and is left out for the code that it interrupted */
  HW_LEAVE_OUTERMOST,      /* there is no caller: the stack is complete */
  HW_LEAVE_LOST,           /* the frame is named, and the stack is cut off there */
} HwLeaveResult;

/* A return address that is not an ordinary call's, and how the walk came to it. */
typedef struct {
  HwSite site; /* HW_SITE_NONE or HW_SITE_RUNTIME */
  HwFrameWord callee;
  bool by_unusual_entry; /* the callee has an unwind entry, but not that of an ordinary function */
} HwOddReturn;

/* An interpreter's place in one walk. A run is the frames that one native call of it is running. */
typedef struct {
  /* An address in that native frame, such as a local's; 0 if there are no more runs. */
  uint64_t anchor;
  uint64_t state[2]; /* the hook's own */
} HwRunCursor;

struct _HwUnwindHook {
  /* Gives the row for @pc from the runtime's own tables, where there is no unwind entry. The answer
   * is cached for the module, so only a built-in hook is asked. */
  bool (*find_row) (const HwUnwindHook *self, const HwUnwindFrame *frame, uint64_t pc,
                    HwCfaRow *row);

  /* Leaves a frame that has no unwind entry. @word starts as the name of @pc, and may be replaced.
   * To go on, @caller needs at least a stack pointer and a program counter. The hook may correct
   * @frame, whatever it returns. */
  HwLeaveResult (*leave) (const HwUnwindHook *self, HwUnwindFrame *frame, uint64_t pc,
                          HwFrameWord *word, HwRegisters *caller);

  /* Returns @site, or a better answer. @code is as for the processor's function of this name. The
   * answer is cached, so it may depend on nothing else. */
  HwSite (*classify_site) (const HwUnwindHook *self, const HwArch *arch, const uint8_t *code,
                           HwSite site);
  /* Returns whether it has marked @frame as interrupted or moved it up the stack. If so, the walk
   * looks at it anew. */
  bool (*repair) (const HwUnwindHook *self, HwUnwindFrame *frame, const HwOddReturn *odd);

  /* Points @cursor, which is zeroed, to the innermost run. */
  void (*find_runs) (const HwUnwindHook *self, const HwUnwindFrame *frame, HwRunCursor *cursor);
  /* Writes up to @max_frames of the run, innermost first, returns how many, and moves @cursor to
   * the next. They become the callees of the native frame whose part of the stack holds the anchor.
   * Use @frame only to read memory.
   *
   * If the native stack is cut off, the runs that are left follow its last frame. If it is whole,
   * yet no frame held an anchor, the stack does not count as complete. */
  size_t (*read_run) (const HwUnwindHook *self, const HwUnwindFrame *frame, HwRunCursor *cursor,
                      HwFrameWord *frames, size_t max_frames);
};

/* The table in runtimes/. It ends with NULL. */
extern const HwUnwindHook *const hw_builtin_hooks[];

/* These ask each hook in turn. */
bool hw_hooks_find_row (const HwUnwindFrame *frame, uint64_t pc, HwCfaRow *row);
HwLeaveResult hw_hooks_leave (HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
                              HwRegisters *caller);
bool hw_hooks_repair (HwUnwindFrame *frame, const HwOddReturn *odd);
/* Reads the code around @address, and asks the processor and then the hooks about it. */
HwSite hw_site_classify (const HwUnwindFrame *frame, uint64_t address);
