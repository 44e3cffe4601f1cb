/* Counts a managed runtime's objects. Any thread, from the runtime's own callbacks.
 *
 * A runtime's walk is right but slow, so it is asked only about a stack with a new fingerprint. Its
 * answer is kept only if the fingerprint passed through every frame that it reported. */
#pragma once

#include "agent/alloc/hw-fingerprint.h"

/* The stack that a runtime is being asked for. */
typedef struct _HwObjectStack HwObjectStack;

typedef struct {
  /* Calls hw_object_stack_add() for each managed frame of the calling thread, innermost first.
   * Returns false if the runtime could not. */
  bool (*walk) (HwObjectStack *stack);
  /* Converts a return address to the kind of place that walk() gives. */
  uintptr_t (*locate) (uintptr_t address);
  /* Names a frame that walk() passed over but should have given, or returns 0. May be NULL. */
  HwFrameWord (*name_hidden) (uintptr_t address);
  HwLayoutFinder find_layout;
} HwObjectRuntime;

/* A runtime is starting. Returns whether it is to report its objects. If so, what it asks of
 * malloc() does not count, since that would drown them. @runtime must last. */
bool hw_objects_start (const HwObjectRuntime *runtime);

/* @type is an announced type's number. @is_large if the object is on a large object heap. */
void hw_objects_count (uint32_t type, size_t size, bool is_large);

bool hw_object_stack_is_empty (const HwObjectStack *self);
/* Returns whether more frames are wanted. */
bool hw_object_stack_add (HwObjectStack *self, HwFrameWord word, uintptr_t place);

/* Other code may come to have the addresses that frames have been given by. */
void hw_objects_forget_addresses (void);
