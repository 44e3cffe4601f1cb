/* The hooks that compiled methods call. They follow the JIT's convention, so C cannot call them. */
#pragma once

void hw_clr_enter_hook (void);
void hw_clr_leave_hook (void);
void hw_clr_idle_hook (void);

/* Enters and leaves HW_CALL_WORD_PROBE as a method would. This one is an ordinary function. */
void hw_clr_probe_hooks (void);
