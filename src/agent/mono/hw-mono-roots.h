/* Says what the roots of a heap snapshot are. Mono gives only a root's address, and tells earlier
 * what each range of addresses is for. */
#pragma once

#include "agent/mono/hw-mono-api.h"

/* Before the runtime starts. Fails if this Mono is too old. */
bool hw_mono_roots_start (MonoProfilerHandle handle);

/* Writes the roots of a gc_roots event. */
void hw_mono_roots_write (uint64_t count, const uintptr_t *slots, const uintptr_t *objects);
/* Writes what their slots are. Not while the world is stopped, or a domain is being unloaded. */
void hw_mono_roots_name (void);
