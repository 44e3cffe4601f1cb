/* Says hello as an agent of another version would. It is linked statically, so it loads no other.
 */

#include "wire/hw-shared.h"
#include "wire/hw-socket.h"

#include <stdlib.h>
#include <sys/mman.h>

int
main (int argc, char **argv)
{
  const char *name = getenv (HW_SOCKET_VARIABLE);
  int connection = socket (AF_UNIX, SOCK_SEQPACKET, 0);
  struct sockaddr_un address;
  int fds[HW_SOCKET_MAX_FDS];
  HwShared *shared;
  char byte;

  if (name == NULL || connection < 0 ||
      connect (connection, (struct sockaddr *) &address, hw_socket_address (name, &address)) != 0 ||
      hw_socket_receive (connection, &byte, 1, fds, 0) != 1)
    return 1;

  shared = mmap (NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, fds[0], 0);
  if (shared == MAP_FAILED)
    return 1;
  shared->agent_version = HW_WIRE_VERSION + 1;
  return 0;
}
