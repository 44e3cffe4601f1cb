/* Holds samples back while one of the target's handlers runs on an alternate stack, which may have
 * no room for a second signal. That of .NET's fault handler has none. One thread at a time. */
#pragma once

/* Adds the sampling signal to the mask of each such handler that lacks it. */
void hw_holds_place (void);
/* Undoes that. */
void hw_holds_remove (void);

/* Ends the calling thread's hold, after a handler that is not going to return. Any thread. */
void hw_holds_release_thread (void);
