/* Where V8 keeps the parts of its objects. It exports some of that for debuggers, as variables, and
 * the rest follows from its version. Signal safe. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* X (member, symbol). All are of type int. */
#define HW_V8_SYMBOLS(X)                                                                           \
  X (major, _ZN2v88internal7Version6major_E)                                                       \
  X (minor, _ZN2v88internal7Version6minor_E)                                                       \
  X (tagged_size, v8dbg_TaggedSize)                                                                \
  X (function_shared, v8dbg_class_JSFunction__shared__SharedFunctionInfo)                          \
  X (scope_first_local, v8dbg_scopeinfo_idx_first_vars)                                            \
  X (frame_bytecode, v8dbg_off_fp_bytecode_array)                                                  \
  X (frame_offset, v8dbg_off_fp_bytecode_offset)                                                   \
  X (wasm_frame_type, v8dbg_frametype_WasmFrame)                                                   \
  X (bytecode_start, v8dbg_class_BytecodeArray__data__uintptr_t)                                   \
  X (code_start, v8dbg_class_Code__instruction_start__uintptr_t)                                   \
  X (literals_index, v8dbg_DeoptimizationDataLiteralArrayIndex)                                    \
  X (inlining_index, v8dbg_DeoptimizationDataInliningPositionsIndex)                               \
  X (shared_type, v8dbg_type_SharedFunctionInfo__SHARED_FUNCTION_INFO_TYPE)                        \
  X (scope_type, v8dbg_type_ScopeInfo__SCOPE_INFO_TYPE)                                            \
  X (script_type, v8dbg_type_Script__SCRIPT_TYPE)                                                  \
  X (code_type, v8dbg_type_Code__CODE_TYPE)                                                        \
  X (stream_type, v8dbg_type_InstructionStream__INSTRUCTION_STREAM_TYPE)                           \
  X (oddball_type, v8dbg_type_Oddball__ODDBALL_TYPE)                                               \
  X (bytecode_type, v8dbg_type_BytecodeArray__BYTECODE_ARRAY_TYPE)

/* Offsets are in bytes from the start of an object. What is not exported is 0 at first. */
typedef struct {
  int32_t major, minor;
  int32_t tagged_size;

  int32_t function_shared;
  int32_t shared_name;
  int32_t shared_script;
  int32_t scope_first_local; /* in words from its flags */
  int32_t frame_bytecode;    /* these two are from the frame pointer */
  int32_t frame_offset;
  int32_t wasm_frame_type;
  int32_t bytecode_start;
  int32_t bytecode_positions;
  int32_t code_start;  /* if machine code is inside its Code */
  int32_t code_stream; /* if it is an InstructionStream; its address comes next */
  int32_t code_deopt;  /* its table of positions comes next */
  int32_t literals_index;
  int32_t inlining_index; /* the function comes just before */
  int32_t n_entry_flags;  /* bits below the offset, in an entry of a table of positions */

  int32_t shared_type, scope_type, script_type, code_type, stream_type, oddball_type, bytecode_type;
} HwV8Layout;

/* Fills in what follows from the version. Fails for a version or a build that is not known. */
bool hw_v8_layout_complete (HwV8Layout *self);
