/* Walks a stack by its .eh_frame rules. Through code that has none, it goes by what the
 * instructions do to the stack, or else by the frame pointer. What is special to a processor
 * comes from hw-arch.h, and what is special to a runtime from hw-hook.h.
 *
 * Everything here is safe in a signal handler: it takes no lock, allocates nothing and makes no
 * system call. It reads the stack only through the target it is given. */
#pragma once

#include "unwind/hw-processors.h"
#include "wire/hw-frame-word.h"

#include <stdbool.h>
#include <stddef.h>
#include <ucontext.h>

#define HW_UNWIND_MAX_HOOKS 4

/* Indexed by DWARF register number. */
typedef struct {
  uint64_t values[HW_UNWIND_MAX_REGISTERS];
  HwRegisterMask known; /* one bit for each value */
} HwRegisters;

/* A range of the target's addresses that can be read directly, at @bytes. */
typedef struct {
  uint64_t start;
  uint64_t end;
  const uint8_t *bytes;
} HwUnwindView;

typedef struct _HwGoTable HwGoTable;

typedef struct {
  uint64_t start; /* the addresses it covers in the target */
  uint64_t end;
  uint64_t bias;         /* an address in the target, less the same address in the ELF file */
  uint64_t eh_frame_hdr; /* in the target; 0 if it has none */
  HwUnwindView tables;   /* the segment that holds .eh_frame_hdr and .eh_frame */
  uint32_t id;           /* from 1 to HW_FRAME_MAX_MODULE; never reused with one cache */
  uint64_t eh_frame;     /* in the target, or 0; searched in order if there is no @eh_frame_hdr */
  const HwGoTable *go;   /* NULL unless it has Go code */
} HwUnwindModule;

typedef struct _HwUnwindFrame HwUnwindFrame;
typedef struct _HwUnwindHook HwUnwindHook;

typedef struct {
  HwUnwindView stack;
  /* Reads memory outside @stack, and fails if it is not there. May be NULL. */
  bool (*read) (void *data, uint64_t address, void *bytes, size_t size);
  /* Returns NULL if no module holds @pc. The module must last until the walk ends. */
  const HwUnwindModule *(*find_module) (void *data, uint64_t pc);
  void *data;
  const HwUnwindHook *const *hooks; /* up to HW_UNWIND_MAX_HOOKS and then NULL; may be NULL */
  const HwArch *arch;               /* NULL for the processor that we are built for */
  HwRegisters *last;                /* unless NULL, gets those of the frame that a walk ends in */
  /* Unless NULL, gets the stack pointer of each frame. Not with a hook that gives runs. */
  uint64_t *stack_pointers;
} HwUnwindTarget;

/* Rules by address, for one thread's use. Zeroed memory of hw_unwind_cache_size() is an empty one.
 * It serves one walk at a time: a handler that can interrupt a walk needs a cache of its own. */
typedef struct _HwUnwindCache HwUnwindCache;

size_t hw_unwind_cache_size (void);

void hw_registers_from_context (HwRegisters *self, const ucontext_t *context);

/* Fills @frames, innermost first, and returns how many there are. A return address is stored less
 * one, so that it lies in its call. @complete tells whether the outermost frame was reached. */
size_t hw_unwind_walk (HwUnwindCache *cache, const HwUnwindTarget *target,
                       const HwRegisters *registers, HwFrameWord *frames, size_t max_frames,
                       bool *complete);
