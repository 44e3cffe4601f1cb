/* The socket at which agents hand in their rings of marks. An agent does not wait there, so the
 * supervisor passes each connection on to the recorder, unread. */
#pragma once

#include "launch/hw-send-queue.h"

/* Returns the listening socket that goes with @socket_name, or -1 and sets errno. */
int hw_mark_socket_listen (const char *socket_name);

/* Passes on all the connections that wait. Call it before a packet that ends a program, since the
 * recorder takes no ring after that. */
void hw_mark_socket_forward (int listener, HwSendQueue *queue);
