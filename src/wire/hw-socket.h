/* Packets with descriptors, over Unix sockets. Any thread. */
#pragma once

#include <stdbool.h>
#include <sys/socket.h>
#include <sys/un.h>

#define HW_SOCKET_MAX_FDS 2

/* Fills in the abstract address @name and returns its length, or 0 if the name is too long. */
socklen_t hw_socket_address (const char *name, struct sockaddr_un *address);

/* Returns a socket that listens at @name and never waits, or -1 and sets errno. */
int hw_socket_listen (const char *name);

/* Sends copies of the descriptors in @fds that come before a -1; @fds may be NULL. Never raises
 * SIGPIPE. Sets errno on failure. */
bool hw_socket_send (int socket, const void *bytes, size_t size, const int *fds, int flags);

/* As recv(). The caller owns the descriptors in @fds; the other entries are -1. */
ssize_t hw_socket_receive (int socket, void *bytes, size_t size, int fds[HW_SOCKET_MAX_FDS],
                           int flags);

/* Closes the descriptors in @fds and sets them to -1. */
void hw_socket_close_fds (int fds[HW_SOCKET_MAX_FDS]);
