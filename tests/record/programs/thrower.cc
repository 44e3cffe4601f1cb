// A plug-in that throws and catches, which takes the loader's lock.

#include <stdexcept>

extern "C" void plugin (double)
{
  for (int i = 0; i < 50; i++) {
    try {
      throw std::runtime_error ("expected");
    } catch (const std::exception &) {
    }
  }
}
