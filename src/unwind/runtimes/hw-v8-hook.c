#include "unwind/runtimes/hw-v8-hook.h"

#include "unwind/runtimes/hw-v8-code.h"

/* From the frame pointer. */
#define FRAME_MARKER (-8)
#define FRAME_FUNCTION (-16)

/* A marker is twice the frame's type. */
#define MAX_MARKER 128
#define SHARED_DATA 8

/* The registers in which the interpreter keeps its place on x86-64. */
#define REGISTER_OFFSET 9
#define REGISTER_BYTECODE 12

/* How many words code without a frame may have pushed. */
#define MAX_PUSHED 32
/* A typed frame that is larger is not this code's, which is then native and lacks tables. */
#define MAX_TYPED_FRAME 2048

/* In the memo, in place of a place's number. */
#define NOT_OPTIMISED (UINT32_MAX - 1)
#define HIDDEN UINT32_MAX

typedef struct {
  const HwV8Hook *hook;
  HwV8Heap heap;
  HwUnwindFrame *frame;
  uint64_t sp, fp;
  uint64_t shared; /* of the frame's function, and 0 unless there is an identity */
  uint64_t identity;
} Step;

static bool
read_by_walk (void *frame, uint64_t address, void *bytes, size_t size)
{
  return hw_unwind_read (frame, address, bytes, size);
}

/* Returns 0 for a slot that has not been pushed yet. */
static uint64_t
get_slot (const Step *self, int64_t offset)
{
  uint64_t address = self->fp + (uint64_t) offset, word;

  return address >= self->sp && hw_unwind_read_word (self->frame, address, &word) ? word : 0;
}

static uint32_t
announce (const Step *self, const HwV8Source *source, uint32_t caller)
{
  HwV8Function function;
  HwJsPlace place = { caller };

  if (!hw_v8_read_function (&self->heap, source->shared, &function))
    return caller;
  if (function.script == 0 && function.name[0] == '\0')
    return caller != 0 ? caller : HIDDEN;

  place.start = function.script != 0 ? function.start : HW_JS_BUILT_IN;
  place.first_line = hw_v8_find_line (&self->heap, function.script, function.start);
  if (source->position >= 0 && source->position <= function.end)
    place.line = hw_v8_find_line (&self->heap, function.script, source->position);
  return self->hook->announce (self->hook->heap.data, &place, function.name, function.path);
}

static uint32_t
announce_optimised (const Step *self, const HwV8Code *code, uint64_t pc)
{
  HwV8Source sources[HW_V8_MAX_INLINED];
  size_t n = hw_v8_code_find_sources (code, &self->heap, pc, sources);
  uint32_t place = announce (self, &sources[--n], 0);

  while (n > 0 && place != 0 && place != HIDDEN)
    place = announce (self, &sources[--n], place);
  return place;
}

static uint32_t
find_optimised (const Step *self, uint64_t identity, uint64_t pc)
{
  uint64_t key = hw_v8_hash (hw_v8_identify_pc (&self->heap, pc), identity);
  uint32_t place = identity != 0 ? hw_v8_recall (&self->heap, key) : 0;
  HwV8Code code;

  if (place != 0)
    return place;
  if (!hw_v8_code_find (&code, &self->heap, pc) || code.shared == 0)
    place = NOT_OPTIMISED;
  else if (identity == 0 && (identity = hw_v8_identify (&self->heap, code.shared)) != 0 &&
           (place = hw_v8_recall (&self->heap, key = hw_v8_hash (key, identity))) != 0)
    return place;
  else
    place = announce_optimised (self, &code, pc);

  if (identity != 0)
    hw_v8_keep (&self->heap, key, place);
  return place;
}

/* Returns NOT_OPTIMISED unless @pc is in such code. @identity is that of its function, or 0. */
static uint32_t
name_optimised (const Step *self, uint64_t identity, uint64_t pc)
{
  uint32_t place = find_optimised (self, identity, pc);

  if (self->hook->is_late && place != NOT_OPTIMISED)
    hw_v8_keep (&self->heap, hw_v8_hash (0, pc), place);
  return place;
}

/* The frame has the offset of its last call, and the registers have the present one. */
static int32_t
get_bytecode_offset (const Step *self, uint64_t bytecode)
{
  const HwRegisters *registers = &self->frame->registers;
  uint64_t slot = get_slot (self, self->heap.layout->frame_offset), held, offset;
  uint64_t first = (uint64_t) self->heap.layout->bytecode_start - 1;

  if (self->frame->interrupted && hw_registers_get (registers, REGISTER_BYTECODE, &held) &&
      held == bytecode && hw_registers_get (registers, REGISTER_OFFSET, &offset) &&
      offset - first < hw_v8_get_length (&self->heap, bytecode))
    return (int32_t) offset;
  return hw_v8_is_integer (slot) ? hw_v8_get_integer (slot) : 0;
}

/* Whether the frame's bytecode, if it has any, is its function's, or that of its baseline code. */
static bool
is_consistent (const Step *self, uint64_t data, uint64_t bytecode)
{
  const HwV8Heap *heap = &self->heap;

  if (hw_v8_is_integer (data))
    return hw_v8_get_type (heap, bytecode) != heap->layout->bytecode_type;
  return data == bytecode || hw_v8_get_field (heap, data, heap->layout->code_deopt) == bytecode ||
         hw_v8_get_field (heap, data, HW_V8_WORD) == bytecode;
}

/* An @offset of 0 gives the function without a line. */
static uint32_t
name_offset (const Step *self, uint64_t bytecode, int32_t offset)
{
  uint64_t key = hw_v8_hash (self->identity, (uint64_t) offset);
  HwV8Source source = { self->shared, HW_V8_NO_POSITION };
  uint32_t place = hw_v8_recall (&self->heap, key);

  if (place != 0)
    return place;
  if (offset != 0)
    source.position = hw_v8_bytecode_find_position (&self->heap, bytecode, offset);
  place = announce (self, &source, 0);
  hw_v8_keep (&self->heap, key, place);
  return place;
}

static uint32_t
name_unoptimised (const Step *self)
{
  const HwV8Heap *heap = &self->heap;
  uint64_t bytecode = get_slot (self, heap->layout->frame_bytecode);
  uint64_t data = hw_v8_get_field (heap, self->shared, SHARED_DATA);
  int32_t offset = bytecode != 0 && data == bytecode ? get_bytecode_offset (self, bytecode) : 0;

  if (self->shared == 0 || (self->hook->is_late && !is_consistent (self, data, bytecode)))
    return 0;
  if (self->hook->is_late && !hw_v8_is_integer (data))
    hw_v8_keep (heap, bytecode, name_offset (self, 0, 0));
  return name_offset (self, bytecode, offset);
}

/* By the time of a late walk the function may have moved, or the process have ended. What was found
 * at these addresses before is then the best that there is. Bytecode and machine code seldom move.
 */
static uint32_t
name_from_before (const Step *self, uint64_t function, uint64_t pc)
{
  const HwV8Heap *heap = &self->heap;
  uint64_t bytecode = get_slot (self, heap->layout->frame_bytecode), byte;
  HwV8Code code;

  if (!heap->read (heap->data, pc, &byte, 1))
    return hw_v8_recall (heap, hw_v8_hash (0, pc)) ?: hw_v8_recall (heap, function);
  /* What has neither is built in, as is the closure that each await makes and drops. */
  if (!self->frame->interrupted && hw_v8_get_type (heap, bytecode) != heap->layout->bytecode_type &&
      !hw_v8_code_find (&code, heap, pc))
    return HIDDEN;
  return hw_v8_recall (heap, bytecode);
}

static bool
is_return_address (const Step *self, uint64_t word)
{
  return hw_can_be_code (word) && !hw_v8_is_integer (word) &&
         hw_site_classify (self->frame, word) >= HW_SITE_CALL;
}

/* Helpers mostly have no frame. Returns where the frame's own code has called one, or else 0. */
static uint64_t
find_call (const Step *self)
{
  uint64_t at = self->sp, word;
  HwV8Code code;

  for (unsigned i = 0; i < MAX_PUSHED && at < self->fp + FRAME_FUNCTION; i++, at += HW_V8_WORD) {
    if (hw_unwind_read_word (self->frame, at, &word) && is_return_address (self, word) &&
        hw_v8_code_find (&code, &self->heap, word - 1))
      return code.shared == self->shared || self->shared == 0 ? word - 1 : 0;
  }
  return 0;
}

static HwLeaveResult
leave_by_link (const Step *self, HwRegisters *caller)
{
  HwUnwindFrame copy = *self->frame;

  if (!hw_unwind_follow_frame_pointer (&copy, self->fp))
    return HW_LEAVE_LOST;
  *caller = copy.registers;
  return HW_LEAVE_TO_CALLER;
}

/* For the first and last instructions of optimised code, when the frame is still its caller's. */
static HwLeaveResult
leave_without_frame (const Step *self, HwRegisters *caller)
{
  const HwArch *arch = self->frame->arch;
  uint64_t at = self->sp, word = 0;

  if (hw_unwind_read_word (self->frame, at, &word) && word == self->fp)
    hw_unwind_read_word (self->frame, at += HW_V8_WORD, &word);
  if (!is_return_address (self, word))
    return HW_LEAVE_LOST;

  hw_registers_set (caller, arch->sp, at + HW_V8_WORD);
  hw_registers_set (caller, arch->fp, self->fp);
  hw_registers_set (caller, arch->pc, word);
  return HW_LEAVE_TO_CALLER;
}

static HwFrameWord
to_word (uint32_t place)
{
  return place == HIDDEN ? HW_FRAME_HIDDEN : hw_frame_word (HW_FRAME_JS_MODULE, place);
}

HwLeaveResult
hw_v8_hook_leave (const HwUnwindHook *hook, HwUnwindFrame *frame, uint64_t pc, HwFrameWord *word,
                  HwRegisters *caller)
{
  const HwV8Hook *v8 = (const HwV8Hook *) hook;
  Step self = { v8, v8->heap, frame, frame->registers.values[frame->arch->sp] };
  uint64_t marker, function;
  bool is_typed, is_script, is_unfinished;
  uint32_t place = HIDDEN;
  HwV8Code code;

  if (!hw_registers_get (&frame->registers, frame->arch->fp, &self.fp) || self.fp < self.sp)
    return HW_LEAVE_NOT_MINE;
  if (self.heap.read == NULL) {
    self.heap.read = read_by_walk;
    self.heap.data = frame;
  }

  marker = get_slot (&self, FRAME_MARKER);
  function = get_slot (&self, FRAME_FUNCTION);
  is_typed = marker != 0 && marker < MAX_MARKER && marker % 2 == 0;
  is_script = hw_v8_is_pointer (marker) && hw_v8_is_pointer (function);
  is_unfinished = frame->interrupted && self.fp + FRAME_FUNCTION < self.sp;
  if (is_script) {
    self.shared = hw_v8_get_field (&self.heap, function, self.heap.layout->function_shared);
    if ((self.identity = hw_v8_identify (&self.heap, self.shared)) == 0)
      self.shared = 0;
    else if (v8->is_late)
      hw_v8_keep (&self.heap, function, name_offset (&self, 0, 0));
  }

  if (frame->interrupted && hw_v8_code_find (&code, &self.heap, pc) && code.shared != 0) {
    *word = to_word (name_optimised (&self, 0, pc));
    if (code.shared == self.shared || is_unfinished)
      return leave_by_link (&self, caller);
    if (leave_without_frame (&self, caller) == HW_LEAVE_TO_CALLER)
      return HW_LEAVE_TO_CALLER;
    return is_script && v8->is_late ? leave_by_link (&self, caller) : HW_LEAVE_LOST;
  }

  if (is_script) {
    uint64_t call = frame->interrupted ? find_call (&self) : pc;

    place = call != 0 ? name_optimised (&self, self.identity, call) : NOT_OPTIMISED;
    if (place == NOT_OPTIMISED)
      place = name_unoptimised (&self);
    if (place == 0 && v8->is_late)
      place = name_from_before (&self, function, pc);
  } else if (is_typed && marker / 2 == (uint64_t) self.heap.layout->wasm_frame_type) {
    place = HW_JS_PLACE_WASM;
  } else if (is_typed ? frame->module != NULL && self.fp - self.sp > MAX_TYPED_FRAME
                      : !is_unfinished && !hw_v8_code_find (&code, &self.heap, pc)) {
    return HW_LEAVE_NOT_MINE;
  }
  *word = place == 0 && v8->is_late && pc > UINT32_MAX ? hw_frame_word (HW_FRAME_JS_MODULE, pc)
                                                       : to_word (place);
  return leave_by_link (&self, caller);
}
