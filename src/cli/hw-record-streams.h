/* The descriptors that the recorder inherited are the program's. Whoever is at the other end of one
 * must see it close when the program closes it, so the recorder lets go of its copies. Only for the
 * main thread. */
#pragma once

#include <glib.h>

/* Call it before anything is opened. It keeps our own files from the numbers of standard streams
 * that are closed; the program still finds those closed. */
void hw_record_streams_reserve (void);

/* Once the supervisor has its copies: lets go of all but standard error. */
void hw_record_streams_release (void);
/* If standard error is a pipe or a socket, lets go of it when the running process @pid does. */
void hw_record_streams_follow_errors (guint32 pid);
/* Before the last messages: after that, finds them a way to the user if there is one. */
void hw_record_streams_regain_errors (void);
